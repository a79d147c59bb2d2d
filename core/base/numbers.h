/* Small helpers on integers, element types and time. */
#ifndef BASE_NUMBERS_H
#define BASE_NUMBERS_H

#include <blasmux/base.h>

#include <stdbool.h>
#include <time.h>

#define KIB (INT64_C(1) << 10)
#define MIB (INT64_C(1) << 20)
#define COUNT_OF(array) ((int)(sizeof(array) / sizeof *(array)))

static inline int64_t least(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static inline int64_t most(int64_t a, int64_t b) {
    return a > b ? a : b;
}

static inline int64_t magnitude(int64_t a) {
    return a < 0 ? -a : a;
}

static inline int64_t divide_up(int64_t a, int64_t b) {
    return (a + b - 1) / b;
}

static inline int64_t round_up(int64_t a, int64_t multiple) {
    return divide_up(a, multiple) * multiple;
}

/* Rounded down; `a` is positive. */
static inline int binary_log(int64_t a) {
    return 63 - __builtin_clzll((unsigned long long)a);
}

/* One of BLAS's four types, in which calls compute. */
static inline bool is_floating(bmx_type type) {
    return type >= BMX_F32 && type <= BMX_CF64;
}

static inline bool is_half(bmx_type type) {
    return type == BMX_F16 || type == BMX_BF16;
}

static inline bool is_complex(bmx_type type) {
    return type == BMX_CF32 || type == BMX_CF64;
}

static inline bool is_double(bmx_type type) {
    return type == BMX_F64 || type == BMX_CF64;
}

static inline bmx_type real_type(bmx_type type) {
    return is_double(type) ? BMX_F64 : BMX_F32;
}

static inline bmx_type complex_type(bmx_type type) {
    return is_double(type) ? BMX_CF64 : BMX_CF32;
}

static inline int64_t size_of(bmx_type type) {
    if (is_half(type))
        return 2;
    return type == BMX_F32 || type == BMX_I32 ? 4 : type == BMX_CF64 ? 16 : 8;
}

static inline double seconds_now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

#endif
