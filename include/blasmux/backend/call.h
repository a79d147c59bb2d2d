/* The three forms of a call: bmx_args, bmx_call and bmx_vendor_call.
 * Part of backend.h, and like it outside the compatibility promise. */
#ifndef BLASMUX_BACKEND_CALL_H
#define BLASMUX_BACKEND_CALL_H

#include <blasmux/backend/types.h>
#include <blasmux/mat.h>

/* The kl or ku of an operand that is not cut off on that side. */
#define BMX_WHOLE (INT64_C(1) << 60)

/* A view of a buffer. Element (i, j) is stored if -ku <= i - j <= kl, and then lies at
 *   offset + i row_stride + j col_stride + row_bend i (i - 1) / 2 + col_bend j (j - 1) / 2.
 * That one formula covers dense, band (a skewed stride) and packed (a bend) storage. */
typedef struct bmx_operand {
    void *buffer; /* the backend's handle; on the host, an address */
    int64_t offset;
    int64_t rows, cols;
    int64_t row_stride, col_stride;
    int64_t kl, ku;
    int64_t batch_count, batch_stride; /* both 0 unless it has several members */
    int8_t row_bend, col_bend;
    uint8_t type; /* bmx_type; 0 where the call has no such operand */
    uint8_t conjugate, structure, uplo, diag, packing; /* as in bmx_mat */
} bmx_operand;

/* alpha or beta: re + i im or, where the call has an operand for it, that operand's element. */
typedef struct bmx_factor {
    double re, im;
    bool is_real; /* multiplies the two parts of a complex number separately */
    bool negate;  /* the operand's element */
    bool invert;  /* divide by it */
} bmx_factor;

enum { BMX_A, BMX_B, BMX_C, BMX_ALPHA, BMX_BETA, BMX_OPERANDS, BMX_ARRAYS = BMX_ALPHA };

/* OpenBLAS's fourth value of bmx_trans, which only the standard interfaces take. */
enum { BMX_CONJ_NO_TRANS = 114 };

/* An array as BLAS takes it. */
typedef struct bmx_argument {
    void *buffer;
    int64_t offset;
    int64_t ld; /* the leading dimension, or the increment */
    int64_t batch_count, batch_stride;
    uint8_t type; /* 0 for the routine's */
} bmx_argument;

/* What a caller says: BLAS's arguments, which may be invalid. A routine has only some of them. */
typedef struct bmx_args {
    bmx_routine routine;
    bmx_type type;
    bmx_layout layout;
    bmx_side side;
    bmx_uplo uplo;
    bmx_trans transa, transb;
    bmx_diag diag;
    int64_t m, n, k, kl, ku;
    bmx_factor alpha, beta;
    bmx_argument operand[BMX_ARRAYS];
} bmx_args;

/* The call on views, where `operation` and the operands say all that is to be computed. Triangular
 * and symmetric factors are always on the left: the other side is the same call on transposed
 * views. It is repeated for each member of C. */
typedef struct bmx_call {
    bmx_routine routine; /* only says which level of BLAS suits it */
    bmx_operation operation;
    bmx_type type;
    bmx_factor alpha, beta;
    bmx_operand operand[BMX_OPERANDS];
} bmx_call;

/* A call as a vendor's routine takes it: valid, not empty and column-major, with positive
 * increments and an alpha that is not 0. A trmm that has a B multiplies that, and only writes C. */
typedef struct bmx_vendor_call {
    bmx_args args;
    const bmx_call *stored; /* views of the arrays as they lie, before any transpose */
    /* Not NULL for a dgemm or zgemm that the vendor may emulate. */
    const struct bmx_emulation_work *emulation;
    void *workspace; /* a buffer, for BMX_WITH_WORKSPACE if there was room to spare */
} bmx_vendor_call;

static inline const bmx_operation_traits *operation_traits(const bmx_call *call) {
    return &bmx_operations[call->operation];
}

/* These two are for backends whose buffers are addresses. */
static inline void *address_of(const bmx_operand *a) {
    return (char *)a->buffer + a->offset * size_of(a->type);
}

static inline void *argument_address(const bmx_args *args, int slot) {
    const bmx_argument *a = &args->operand[slot];
    return (char *)a->buffer + a->offset * size_of(a->type ? a->type : args->type);
}

/* Fortran's letter for a flag; "?" for an invalid one. */
static inline const char *letter_of(int flag) {
    switch (flag) {
    case BMX_NO_TRANS:
    case BMX_NON_UNIT:
        return "N";
    case BMX_TRANS:
        return "T";
    case BMX_CONJ_TRANS:
    case BMX_COL_MAJOR:
        return "C";
    case BMX_UPPER:
    case BMX_UNIT:
        return "U";
    case BMX_LOWER:
    case BMX_LEFT:
        return "L";
    case BMX_RIGHT:
    case BMX_CONJ_NO_TRANS:
    case BMX_ROW_MAJOR:
        return "R";
    default:
        return "?";
    }
}

/* The call on `count` members of its batch. */
static inline bmx_call bmx_members(const bmx_call *call, int64_t first, int64_t count) {
    bmx_call part = *call;
    for (bmx_operand *a = part.operand; a <= &part.operand[BMX_C]; a++) {
        a->offset += first * a->batch_stride;
        a->batch_count = a->batch_count && count > 1 ? count : 0;
        a->batch_stride = a->batch_count ? a->batch_stride : 0;
    }
    return part;
}

#endif
