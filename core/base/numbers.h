/* Small helpers on integers and time. */
#ifndef BASE_NUMBERS_H
#define BASE_NUMBERS_H

#include <blasmux/backend/types.h>

#include <time.h>

#define KIB (INT64_C(1) << 10)
#define MIB (INT64_C(1) << 20)
#define COUNT_OF(array) ((int)(sizeof(array) / sizeof *(array)))

static inline int64_t min(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static inline int64_t max(int64_t a, int64_t b) {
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

static inline double seconds_now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

#endif
