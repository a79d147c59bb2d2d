/* Each routine is given data that makes it a plain product, C = alpha A B + beta C. Freivalds's
 * method checks that in quadratic time: both sides are multiplied by a vector. */
#include "opencl/self_test.h"

#include "opencl/hash.h"

#include <complex.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

const tested_routine tested_routines[BMX_ROUTINES] = {
    [BMX_GEMM] = {"gemm", BMX_GENERAL, BMX_GENERAL, 1},
    [BMX_GEMM_BATCH] = {"gemm_batch", BMX_GENERAL, BMX_GENERAL, 1},
    [BMX_SYMM] = {"symm", BMX_SYMMETRIC, BMX_GENERAL, 1},
    [BMX_HEMM] = {"hemm", BMX_HERMITIAN, BMX_GENERAL, 1},
    [BMX_TRMM] = {"trmm", BMX_TRIANGULAR, BMX_GENERAL, 1},
    [BMX_SYRK] = {"syrk", BMX_GENERAL, BMX_SYMMETRIC, 1},
    [BMX_HERK] = {"herk", BMX_GENERAL, BMX_HERMITIAN, 1},
    [BMX_SYR2K] = {"syr2k", BMX_GENERAL, BMX_SYMMETRIC, 2},
    [BMX_HER2K] = {"her2k", BMX_GENERAL, BMX_HERMITIAN, 2}};

/* The row and column of an element, or the sides of a matrix. */
typedef struct {
    int64_t i, j;
} place;

/* An odd number from -7 to 7, so that sums of 80,000 products are exact in single precision. */
static double small_integer(uint64_t bits) {
    return (double)(bits & 14) - 7;
}

static uint64_t random_bits(int slot, place at) {
    const uint64_t bits = (uint64_t)((at.i << 32) + (at.j << 2) + slot + 1) * EMPTY_HASH;
    return (bits ^ bits >> 29) * EMPTY_HASH >> 40;
}

static double complex random_element(bmx_type type, int slot, bmx_structure structure, place at) {
    const bool is_mirrored = structure != BMX_GENERAL && at.i > at.j;
    if (is_mirrored && structure == BMX_TRIANGULAR)
        return 0;
    const uint64_t bits = random_bits(slot, is_mirrored ? (place){at.j, at.i} : at);
    const bool is_real = !is_complex(type) || (structure == BMX_HERMITIAN && at.i == at.j);
    const double im = is_real ? 0 : small_integer(bits >> 8);
    return __builtin_complex(small_integer(bits),
                             is_mirrored && structure == BMX_HERMITIAN ? -im : im);
}

/* Of op(A), op(B), or C before the call. A rank update's B is A's transpose, and trmm's is C. */
static double complex element_of(const bmx_args *args, int slot, place at) {
    const tested_routine *routine = &tested_routines[args->routine];
    if (slot == BMX_A)
        return random_element(args->type, BMX_A, routine->a, at);
    if (slot == BMX_C || routine->a == BMX_TRIANGULAR)
        return random_element(args->type, BMX_C, routine->c, at);
    if (routine->c == BMX_GENERAL)
        return random_element(args->type, BMX_B, BMX_GENERAL, at);
    const double complex mirror =
        random_element(args->type, BMX_A, BMX_GENERAL, (place){at.j, at.i});
    return routine->c == BMX_HERMITIAN ? conj(mirror) : mirror;
}

static void put_number(bmx_type type, void *array, int64_t index, double complex value) {
    const double parts[] = {creal(value), cimag(value)};
    const int count = 1 + is_complex(type);
    for (int part = 0; part < count; part++)
        if (is_double(type))
            ((double *)array)[index * count + part] = parts[part];
        else
            ((float *)array)[index * count + part] = (float)parts[part];
}

static double complex get_number(bmx_type type, const void *array, int64_t index) {
    double parts[] = {0, 0};
    const int count = 1 + is_complex(type);
    for (int part = 0; part < count; part++)
        parts[part] = is_double(type) ? ((const double *)array)[index * count + part]
                                      : ((const float *)array)[index * count + part];
    return __builtin_complex(parts[0], parts[1]);
}

/* Every array is a square of this side, with the matrix in its corner. */
static int64_t array_side(const bmx_args *args) {
    return args->operand[BMX_C].ld;
}

static size_t array_size(const bmx_args *args) {
    return (size_t)(array_side(args) * array_side(args) * size_of(args->type));
}

static void fill_array(const bmx_args *args, int slot, void *array) {
    const int64_t side = array_side(args);
    /* A rank 2k update gets A twice. */
    const int source = slot == BMX_B && tested_routines[args->routine].terms == 2 ? BMX_A : slot;
    const bool is_transposed =
        slot != BMX_C && (slot == BMX_A ? args->transa : args->transb) == BMX_TRANS;
    for (int64_t j = 0; j < side; j++)
        for (int64_t i = 0; i < side; i++)
            put_number(args->type, array, i + j * side,
                       element_of(args, source, is_transposed ? (place){j, i} : (place){i, j}));
}

/* Leaves the result in `array`. The queue is none of the program's, which may be waiting. */
static bmx_status compute(bmx_device *device, bmx_args args, void *array) {
    cl_int code = CL_SUCCESS;
    for (int slot = BMX_A; slot <= BMX_C && code == CL_SUCCESS; slot++) {
        fill_array(&args, slot, array);
        args.operand[slot].buffer =
            clCreateBuffer(device->context, CL_MEM_COPY_HOST_PTR, array_size(&args), array, &code);
    }
    if (code == CL_SUCCESS)
        code = call_clblast(&device->mapping_queue, &args, NULL);
    if (code == CL_SUCCESS)
        code = clEnqueueReadBuffer(device->mapping_queue, args.operand[BMX_C].buffer, CL_TRUE, 0,
                                   array_size(&args), array, 0, NULL, NULL);
    const cl_int finished = finish_commands(device, device->mapping_queue);
    for (int slot = BMX_A; slot <= BMX_C; slot++)
        if (args.operand[slot].buffer)
            clReleaseMemObject(args.operand[slot].buffer);
    return checked("CLBlast's self-test", code != CL_SUCCESS ? code : finished);
}

static bool is_output(const bmx_args *args, place at) {
    if (at.i >= args->m || at.j >= args->n)
        return false;
    return tested_routines[args->routine].c == BMX_GENERAL ||
           (args->uplo == BMX_UPPER ? at.i <= at.j : at.i >= at.j);
}

static bool is_integer(double number) {
    return isless(fabs(number), 0x1p24) && number == (double)(int32_t)number;
}

/* Outputs must be integers, for the sums below to be exact, and the rest must be as it was. */
static int64_t first_spoilt_row(const bmx_args *args, const void *result) {
    const int64_t side = array_side(args);
    for (int64_t j = 0; j < side; j++)
        for (int64_t i = 0; i < side; i++) {
            const double complex found = get_number(args->type, result, i + j * side);
            if (is_output(args, (place){i, j})
                    ? !is_integer(creal(found)) || !is_integer(cimag(found))
                    : found != element_of(args, BMX_C, (place){i, j}))
                return i;
        }
    return -1;
}

/* A triangle stands for the whole matrix. */
static double complex result_at(const bmx_args *args, const void *result, place at) {
    if (is_output(args, at))
        return get_number(args->type, result, at.i + at.j * array_side(args));
    const double complex mirror = get_number(args->type, result, at.j + at.i * array_side(args));
    return tested_routines[args->routine].c == BMX_HERMITIAN ? conj(mirror) : mirror;
}

/* Never 0, so that one wrong element always shows. */
static double weight_of(int64_t j) {
    return (double)(1 + random_bits(BMX_ALPHA, (place){0, j}) % 4096);
}

/* Compares (C - beta C0) x with alpha A (B x). `sums` is zeros, m + k of them. */
static int64_t first_wrong_row(const bmx_args *args, const void *result, double complex *sums) {
    double complex *const b_x = sums + args->m;
    const double alpha = args->alpha.re * tested_routines[args->routine].terms;
    for (int64_t j = 0; j < args->n; j++) {
        const double weight = weight_of(j);
        for (int64_t i = 0; i < args->m; i++)
            sums[i] += weight * (result_at(args, result, (place){i, j}) -
                                 args->beta.re * element_of(args, BMX_C, (place){i, j}));
        for (int64_t l = 0; l < args->k; l++)
            b_x[l] += weight * element_of(args, BMX_B, (place){l, j});
    }
    for (int64_t i = 0; i < args->m; i++) {
        for (int64_t l = 0; l < args->k; l++)
            sums[i] -= alpha * element_of(args, BMX_A, (place){i, l}) * b_x[l];
        if (sums[i] != 0)
            return i;
    }
    return -1;
}

static bmx_status try_call(bmx_device *device, const bmx_args *args, char fault[FAULT_SIZE]) {
    void *array = malloc(array_size(args));
    double complex *sums = calloc((size_t)(args->m + args->k), sizeof *sums);
    const bmx_status status = array && sums ? compute(device, *args, array)
                                            : checked("CLBlast's self-test", CL_OUT_OF_HOST_MEMORY);
    if (array && sums && status == BMX_OK) {
        int64_t row = first_spoilt_row(args, array);
        row = row < 0 ? first_wrong_row(args, array, sums) : row;
        if (row >= 0)
            snprintf(fault, FAULT_SIZE, "CLBlast's %c%s with m=%d n=%d k=%d is wrong in row %d",
                     *type_traits(args->type)->letter, tested_routines[args->routine].name,
                     (int)args->m, (int)args->n, (int)args->k, (int)row);
    }
    free(array);
    free(sums);
    return status;
}

/* The sides span several tiles, end inside one, and differ by more than one. */
static void choose_sizes(const self_test *test, bmx_args *args) {
    const tested_routine *routine = &tested_routines[test->routine];
    const int64_t threshold = (int64_t)test->threshold_side;
    if (routine->c != BMX_GENERAL) {
        args->m = args->n = 261;
        args->k = 35;
    } else if (test->is_large) {
        args->k = args->n = (threshold > 128 ? threshold : 128) + 3;
        args->m = args->n + 130;
    } else if (threshold >= 64) {
        args->m = 69;
        args->n = args->k = 35;
    } else {
        args->m = args->n = args->k = threshold - 1;
    }
    if (routine->a != BMX_GENERAL)
        args->k = args->m;
}

bmx_status run_self_test(bmx_device *device, const self_test *test, char fault[FAULT_SIZE]) {
    const tested_routine *routine = &tested_routines[test->routine];
    bmx_args args = {.routine = test->routine,
                     .type = test->type,
                     .layout = BMX_COL_MAJOR,
                     .side = BMX_LEFT,
                     .diag = BMX_NON_UNIT,
                     .alpha.re = 2,
                     .beta.re = routine->a == BMX_TRIANGULAR ? 0 : -3};
    choose_sizes(test, &args);
    const int64_t side = args.m + 1;
    for (int slot = BMX_A; slot <= BMX_C; slot++)
        args.operand[slot] =
            (bmx_argument){.ld = side, .batch_count = 1, .batch_stride = side * side};
    /* There is a kernel for each triangle, and a small one for each pair of transposes. */
    const bool is_update = routine->c != BMX_GENERAL;
    const int kernels = is_update ? 2 : routine->a == BMX_GENERAL && !test->is_large ? 4 : 1;
    bmx_status status = BMX_OK;
    *fault = '\0';
    for (int at = 0; at < kernels && status == BMX_OK && !*fault; at++) {
        args.uplo = at % 2 ? BMX_LOWER : BMX_UPPER;
        args.transa = at % 2 && !is_update ? BMX_TRANS : BMX_NO_TRANS;
        args.transb = at / 2 ? BMX_TRANS : BMX_NO_TRANS;
        status = try_call(device, &args, fault);
    }
    return status;
}
