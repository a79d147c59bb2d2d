/* No level 3 kernel of CLBlast's serves a call before it has passed a self-test.
 *
 * A test waits for the first call that needs its kernel. It then compiles no other program than
 * the call would, and even the large one costs about as much as the call. */
#include "opencl/parameters.h"
#include "opencl/self_test.h"

#include <stdio.h>
#include <stdlib.h>

enum { MAX_ATTEMPTS = 3 };

/* Which test covers the call. `stamp` changes if the program gives CLBlast another gemm kernel. */
static int find_test(cl_device_id id, const bmx_args *args, self_test *test, uint64_t *stamp) {
    const tested_routine *routine = &tested_routines[args->routine];
    parameter_set kernel, choice = {0};
    int code = read_parameters(id, "Xgemm", args->type, &kernel);
    if (code == CLBlastSuccess && routine->c == BMX_GENERAL)
        code = read_parameters(id, "GemmRoutine", args->type, &choice);
    const int64_t order = args->side == BMX_LEFT ? args->m : args->n;
    const int64_t inner = routine->a == BMX_GENERAL ? args->k : order;
    const double side = (double)choice.threshold_side;
    const bool is_large = (double)args->m * (double)args->n * (double)inner >= side * side * side;
    *test = (self_test){args->routine, args->type, is_large, choice.threshold_side};
    *stamp = kernel.hash + choice.hash;
    return code;
}

static bool has_stamp(cl_device_id id, const bmx_args *args, uint64_t stamp) {
    self_test test;
    uint64_t now;
    return find_test(id, args, &test, &now) == CLBlastSuccess && now == stamp;
}

bool is_trusted(const bmx_device *device, const bmx_args *args) {
    self_test test;
    uint64_t stamp;
    return !tested_routines[args->routine].name ||
           (find_test(device->id, args, &test, &stamp) == CLBlastSuccess &&
            device->trusted[BMX_VARIANT(args->routine, args->type)][test.is_large] == stamp);
}

static void explain_refusal(const char *identity, const char *fault, bool is_stored, char *text,
                            size_t size) {
    char path[PATH_MAX];
    const int length = snprintf(text, size, "the device failed its self-test: %s", fault);
    if (is_stored && (size_t)length < size && verdicts_path(identity, path))
        snprintf(text + length, size - (size_t)length, " (to test it again, delete %.300s)", path);
}

static bmx_status refuse(const char *identity, const char *fault, bool is_stored) {
    char refusal[sizeof(bmx_device_info){0}.refusal];
    explain_refusal(identity, fault, is_stored, refusal, sizeof refusal);
    return report(BMX_ERR_DEVICE_LOST, "%s", refusal);
}

/* Recalls a pass, or runs the test and stores its verdict. */
static bmx_status pass_test(bmx_device *device, const bmx_args *args, const self_test *test,
                            uint64_t stamp) {
    char identity[IDENTITY_SIZE], name[32], fault[FAULT_SIZE];
    uint64_t key;
    const int code = identify_kernels(device->id, test->type, &key);
    if (code != CLBlastSuccess)
        return checked("reading CLBlast's parameters", code);
    identify_device(device->id, identity);
    snprintf(name, sizeof name, "%c%s-%s", *type_traits(test->type)->letter,
             tested_routines[test->routine].name, test->is_large ? "large" : "small");
    char *lines = load_verdicts(identity);
    const bool is_known = has_passed(lines, name, key);
    free(lines);
    if (!is_known) {
        const bmx_status status = run_self_test(device, test, fault);
        /* If the program changed the parameters meanwhile, the test proves nothing. */
        if (status != BMX_OK || !has_stamp(device->id, args, stamp))
            return status;
        const bool is_stored = store_verdict(identity, name, key, fault);
        if (*fault)
            return refuse(identity, fault, is_stored);
    }
    device->trusted[BMX_VARIANT(test->routine, test->type)][test->is_large] = stamp;
    return BMX_OK;
}

bmx_status establish_trust(bmx_device *device, const bmx_args *args) {
    for (int attempt = 0; !is_trusted(device, args); attempt++) {
        self_test test;
        uint64_t stamp;
        if (attempt == MAX_ATTEMPTS)
            return report(BMX_ERR_DEVICE, "the program keeps changing CLBlast's parameters");
        int code = replace_bad_parameters(device->id, args->type);
        if (code == CLBlastSuccess)
            code = find_test(device->id, args, &test, &stamp);
        const bmx_status status = code == CLBlastSuccess
                                      ? pass_test(device, args, &test, stamp)
                                      : checked("setting CLBlast's parameters", code);
        if (status != BMX_OK)
            return status;
    }
    return BMX_OK;
}

bool recall_refusal(cl_device_id id, char *refusal, size_t size) {
    char identity[IDENTITY_SIZE], fault[FAULT_SIZE];
    identify_device(id, identity);
    char *lines = load_verdicts(identity);
    bool is_refused = false;
    for (bmx_type type = BMX_F32; type <= BMX_CF64 && !is_refused && has_any_failure(lines);
         type++) {
        uint64_t key;
        is_refused =
            identify_kernels(id, type, &key) == CLBlastSuccess && find_failure(lines, key, fault);
    }
    free(lines);
    if (is_refused)
        explain_refusal(identity, fault, true, refusal, size);
    return is_refused;
}
