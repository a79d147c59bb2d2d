/* The smallest backend: its device is the host's memory, and its work ends before a slot returns.
 */
#include "kernels/host.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"

static bmx_fail report;

static void start(const bmx_services *services) {
    report = services->fail;
}

static bmx_status find(const char *qualifier, const bmx_family *family, int *index) {
    *index = 0;
    return BMX_OK;
}

static bmx_status describe(int index, bmx_device_info *info) {
    *info = (bmx_device_info){.name = "minimal",
                              .memory = 1 << 30,
                              .largest_allocation = 1 << 30,
                              .has_double = true,
                              .speed = {.flops = {1e9, 1e9}, .memory = 1e9, .link = 1e9}};
    return index == 0 ? BMX_OK : report(BMX_ERR_UNAVAILABLE, "there is one device");
}

static bmx_status open_device(int index, bmx_device **device) {
    return BMX_OK;
}

static bmx_status allocate(bmx_device *device, size_t bytes, void **buffer) {
    *buffer = malloc(bytes);
    return *buffer ? BMX_OK : report(BMX_ERR_OUT_OF_MEMORY, "no memory left");
}

static void release(bmx_device *device, void *buffer) {
    free(buffer);
}

static bmx_status new_queue(bmx_device *device, bmx_queue **queue) {
    return BMX_OK;
}

static bmx_status finish(bmx_queue *queue) {
    return BMX_OK;
}

/* An event is the time at which it was marked. */
struct bmx_event {
    clock_t marked;
};

static bmx_status new_event(bmx_device *device, bool timed, bmx_event **event) {
    return allocate(device, sizeof **event, (void **)event);
}

static void free_event(bmx_event *event) {
    free(event);
}

static bmx_status mark(bmx_queue *queue, bmx_event *event) {
    event->marked = clock();
    return BMX_OK;
}

static bmx_status reached(bmx_event *event, bool *is_reached) {
    *is_reached = true;
    return BMX_OK;
}

static bmx_status seconds_between(bmx_event *first, bmx_event *second, double *seconds) {
    *seconds = (double)(second->marked - first->marked) / CLOCKS_PER_SEC;
    return BMX_OK;
}

static bmx_status await(bmx_queue *queue, bmx_event *event) {
    return BMX_OK;
}

static char *run_of(const bmx_region *region, size_t run) {
    return (char *)region->buffer + region->offset + run * region->pitch;
}

static bmx_status upload(bmx_queue *queue, const void *host, const bmx_region *to) {
    for (size_t run = 0; run < to->count; run++)
        memcpy(run_of(to, run), (const char *)host + run * to->host_pitch, to->width);
    return BMX_OK;
}

static bmx_status download(bmx_queue *queue, const bmx_region *from, void *host) {
    for (size_t run = 0; run < from->count; run++)
        memcpy((char *)host + run * from->host_pitch, run_of(from, run), from->width);
    return BMX_OK;
}

static bmx_status zero(bmx_queue *queue, void *buffer, size_t bytes) {
    memset(buffer, 0, bytes);
    return BMX_OK;
}

static bmx_status allocate_pinned(bmx_device *device, size_t bytes, void **handle, void **host) {
    return allocate(device, bytes, host);
}

static void release_pinned(bmx_device *device, void *handle, void *host) {
    free(host);
}

static bmx_status run_kernel(bmx_queue *queue, const bmx_call *call) {
    run_strided_on_host(call);
    return BMX_OK;
}

const bmx_backend bmx_plugin = {
    .abi = BMX_BACKEND_ABI,
    .start = start,
    .devices = {find, describe, open_device, .allocate = allocate, release},
    .queues = {new_queue, finish, new_event, free_event, mark, reached, seconds_between, await},
    .blas = {.run_kernel = run_kernel},
    .transfers = &(const bmx_transfer_table){upload, download, zero, allocate_pinned,
                                             .release_pinned = release_pinned},
};
