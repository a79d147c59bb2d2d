/* The cpu backend. Its queue is its device, and a call ends before it returns. */
#include "cpu/callers.h"
#include "cpu/library.h"
#include "cpu/team.h"
#include "kernels/host.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

bmx_fail report;

static void start(bmx_fail fail) {
    report = fail;
}

static bmx_status describe(int index, bmx_device_info *info) {
    const bmx_device *library = library_at(index);
    if (!library)
        return report(BMX_ERR_UNAVAILABLE, "there is no CPU library %d", index);
    cpu_set_t allowed;
    const int cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
    const int64_t memory = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    /* Hopeful figures: overrating the CPU never makes a program slower than it was. */
    *info = (bmx_device_info){.memory = memory,
                              .largest_allocation = INT64_MAX,
                              .is_host = true,
                              .is_cpu = true,
                              .has_double = true,
                              .threads = team_size(),
                              .speed = {.flops = {8e10 * cores, 4e10 * cores},
                                        .memory = 2e10 + 2e9 * cores,
                                        .latency = 1e-7}};
    snprintf(info->name, sizeof info->name, "%d CPU core%s", cores, cores == 1 ? "" : "s");
    snprintf(info->library, sizeof info->library, "%s", library->description);
    return BMX_OK;
}

static bmx_status open_library(int index, bmx_device **device) {
    *device = library_at(index);
    return BMX_OK;
}

static bmx_status allocate(bmx_device *device, size_t bytes, void **buffer) {
    (void)device;
    if (posix_memalign(buffer, 64, bytes) != 0)
        return report(BMX_ERR_OUT_OF_MEMORY, "no host memory for %zu bytes", bytes);
    return BMX_OK;
}

static void release(bmx_device *device, void *buffer) {
    (void)device;
    free(buffer);
}

static bmx_status new_queue(bmx_device *device, bmx_queue **queue) {
    *queue = (bmx_queue *)device;
    return BMX_OK;
}

static bmx_status finish(bmx_queue *queue) {
    (void)queue;
    return BMX_OK;
}

static bmx_function cblas_function(bmx_device *device, int variant, int *integer_size) {
    const bmx_function mended = mended_function(variant);
    *integer_size = mended ? 4 : device->integer_size;
    return mended ? mended : device->functions[variant];
}

/* Libraries with 32-bit integers also index vectors and packed triangles with them. */
static bool fits_32_bits(const bmx_call *call) {
    for (int slot = BMX_A; slot <= BMX_C; slot++) {
        const bmx_operand *a = &call->operand[slot];
        const bool is_vector = a->rows == 1 || a->cols == 1;
        const double length = (double)a->rows * (double)a->cols;
        const double step = (double)(a->rows > 1 ? a->row_stride : a->col_stride);
        if (a->rows > INT32_MAX || a->cols > INT32_MAX || a->ld > INT32_MAX)
            return false;
        if (a->col_bend ? length > INT32_MAX : is_vector && length * step > INT32_MAX / 2.0)
            return false;
    }
    return true;
}

static bool can_run(bmx_device *device, const bmx_call *call) {
    int integer_size;
    return cblas_function(device, BMX_VARIANT(call->routine, call->type), &integer_size) &&
           (integer_size == 8 || fits_32_bits(call));
}

static bmx_status run(bmx_queue *queue, const bmx_call *call) {
    if (call->routine == BMX_STRIDED) {
        run_strided_on_host(call);
        return BMX_OK;
    }
    int integer_size;
    const bmx_function function =
        cblas_function((bmx_device *)queue, BMX_VARIANT(call->routine, call->type), &integer_size);
    (integer_size == 8 ? call_cblas_64 : call_cblas)(function, call);
    return BMX_OK;
}

static bmx_status run_reference(bmx_queue *queue, const bmx_call *call) {
    const bmx_device *library = (bmx_device *)queue;
    const bmx_function function = library->functions[BMX_VARIANT(call->routine, call->type)];
    if (!function)
        return report(BMX_ERR_UNSUPPORTED, "the library lacks this routine");
    (library->integer_size == 8 ? call_cblas_64 : call_cblas)(function, call);
    return BMX_OK;
}

static bmx_status run_sparse_step(bmx_queue *queue, const bmx_sparse_call *call,
                                  const bmx_sparse_step *step) {
    sparse_launch one;
    (void)queue;
    plan_sparse_launch(call, step, &one);
    team_run(run_group_on_host, &one, one.groups);
    return BMX_OK;
}

const bmx_backend bmx_plugin = {
    .abi = BMX_BACKEND_ABI,
    .start = start,
    .find = find_library,
    .describe = describe,
    .open = open_library,
    .allocate = allocate,
    .release = release,
    .new_queue = new_queue,
    .finish = finish,
    .can_run = can_run,
    .run = run,
    .run_reference = run_reference,
    .run_sparse_step = run_sparse_step,
    .cblas_function = cblas_function,
};
