#include "mat/scalar.h"

#include <string.h>

enum { ROWS = 5, COLS = 6 }; /* in `reserved`, after the arguments of a poisoned view */

bmx_scalar bmx_real(double value) {
    return (bmx_scalar){.re = value};
}

bmx_scalar bmx_complex(double re, double im) {
    return (bmx_scalar){.re = re, .im = im};
}

bmx_scalar bmx_at(bmx_mat mat) {
    /* A type of 0 means a number, which a Mat that was never made must not pass for. */
    bmx_scalar s = {.storage = mat.storage,
                    .offset = mat.offset,
                    .type = mat.type ? mat.type : UINT8_MAX,
                    .conjugate = mat.conjugate,
                    .poisoned = mat.poisoned,
                    .reserved_flags = {mat.batch_count != 1},
                    .reserved = {[ROWS] = mat.rows, [COLS] = mat.cols}};
    memcpy(s.reserved, mat.reserved, sizeof mat.reserved);
    return s;
}

bmx_mat scalar_source(const bmx_scalar *s) {
    bmx_mat mat = {.storage = s->storage,
                   .offset = s->offset,
                   .rows = s->reserved[ROWS],
                   .cols = s->reserved[COLS],
                   .batch_count = 1 + s->reserved_flags[0],
                   .type = s->type,
                   .conjugate = s->conjugate,
                   .poisoned = s->poisoned};
    memcpy(mat.reserved, s->reserved, sizeof mat.reserved);
    return mat;
}

bmx_scalar bmx_neg(bmx_scalar s) {
    s.negate = !s.negate;
    return s;
}

bmx_scalar bmx_inv(bmx_scalar s) {
    s.invert = !s.invert;
    return s;
}
