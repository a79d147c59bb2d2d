/* The alpha and beta of a call: a number, or the element of a 1x1 Mat, wherever that is. */
#ifndef BLASMUX_SCALAR_H
#define BLASMUX_SCALAR_H

#include <blasmux/mat.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Passed by value. The fields are private: use the functions below. */
typedef struct bmx_scalar {
    double re, im;
    uint64_t storage;
    int64_t offset;
    uint8_t type, negate, conjugate, invert, poisoned, reserved_flags[3];
    int64_t reserved[7];
} bmx_scalar;

BMX_STATIC_ASSERT(sizeof(bmx_scalar) == 96, "bmx_scalar has a fixed size");

/* A number, rounded to the precision in which the call computes. A real scalar may stand where a
 * complex one does. */
BMX_API bmx_scalar bmx_real(double value);
BMX_API bmx_scalar bmx_complex(double re, double im);

/* The value that a 1x1 Mat has when the call that takes it starts to run. The Mat has the
 * precision in which the call computes, and may be part of its output. For the conjugate, pass
 * bmx_conj(mat). */
BMX_API bmx_scalar bmx_at(bmx_mat mat);

BMX_API bmx_scalar bmx_neg(bmx_scalar s);

/* 1 / s. bmx_scal and bmx_axpy divide by s, so a tiny s does not overflow. So do the other
 * routines where s is a Mat's element; where it is a number, or their Mats are too large for the
 * device, they multiply by 1 / s. */
BMX_API bmx_scalar bmx_inv(bmx_scalar s);

#ifdef __cplusplus
}
#endif
#endif
