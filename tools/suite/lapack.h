/* Problems for LAPACK's routines, and the ways to run and judge them. */
#ifndef SUITE_LAPACK_H
#define SUITE_LAPACK_H

#include "routine/spectral.h"
#include "suite/oracle.h"

#include <blasmux.h>

/* What the call does not store is NaN, so that reading it shows. */
typedef struct {
    bmx_args args; /* its buffers are what the call works on */
    spectral_args more;
    lapack_call given; /* on those */
    lapack_call call;  /* the same, with the results of the latest run */
    char *before[BMX_OPERANDS];
    size_t bytes[BMX_OPERANDS];
} lapack_problem;

static inline const bmx_argument *array_in(const lapack_problem *p, int slot) {
    return slot < BMX_ARRAYS ? &p->args.operand[slot] : &p->more.vectors[slot - LEFT_VECTORS];
}

/* As draw_problem. */
bmx_args draw_lapack(bmx_routine routine, bmx_type type, uint64_t seed, int number, int64_t size);

/* A leading dimension of 0 becomes the smallest. A seed of 1 asks for all values and vectors, and
 * the others draw a spectral call's options. False if memory ran out. */
bool fill_lapack(lapack_problem *p, bmx_args args, uint64_t seed);
void free_lapack(lapack_problem *p);

/* blasmux's own symbol, or NULL if the system has no LAPACK to stand behind it. */
bmx_function standard_lapack_function(const bmx_args *args);
/* The same from any library. */
bmx_function lapack_function_in(void *library, const bmx_args *args);

/* Each starts from the input, and gives the seconds of the call alone. On Mats that leaves out the
 * transfers; BMX_ERR_UNSUPPORTED where the native API has no such function. */
bmx_status run_by_fortran(lapack_problem *p, bmx_function function, double *seconds);
bmx_status run_on_mats(lapack_problem *p, bmx_ctx *ctx, bmx_layout layout, double *seconds);

/* By its residual, its `info`, and the elements that it must leave alone. */
verdict judge_lapack(const lapack_problem *p);

#endif
