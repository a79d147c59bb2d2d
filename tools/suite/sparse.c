/* A problem through the sparse routines. Its matrices are dense here: a zero is no entry. */
#include "suite/oracle.h"
#include "suite/ways.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    bmx_mat arrays[3]; /* offsets or rows, columns, values */
    bmx_csr *csr;
} compressed;

static void put_index(bmx_mat mat, void *data, int64_t at, int64_t index) {
    if (mat.type == BMX_I64)
        ((int64_t *)data)[at] = index;
    else
        ((int32_t *)data)[at] = (int32_t)index;
}

static int64_t get_index(bmx_mat mat, const void *data, int64_t at) {
    return mat.type == BMX_I64 ? ((const int64_t *)data)[at] : ((const int32_t *)data)[at];
}

static bool has_entry(const array *a, int64_t i, int64_t j) {
    exact value;
    return get_entry(a, a->before, i, j, &value);
}

/* The low bits of `form` choose the base, the index type, and triplets in reverse or wrapped
 * arrays. */
static bmx_status compress(const array *a, uint64_t form, compressed *c) {
    const int64_t base = form % 4 == 3, size = size_of(a->type);
    const bool as_triplets = form / 4 % 2;
    void *data[3];
    int64_t count = 0, entry = 0;
    for (int64_t at = 0; at < a->rows * a->cols; at++)
        count += has_entry(a, at / a->cols, at % a->cols);
    for (int at = 0; at < 3; at++) {
        const bmx_type type = at == 2 ? a->type : form / 8 % 4 == 3 ? BMX_I64 : BMX_I32;
        bmx_status status = bmx_new(
            type, BMX_COL_MAJOR, at == 0 && !as_triplets ? a->rows + 1 : count, 1, &c->arrays[at]);
        if (status != BMX_OK || (status = bmx_host(c->arrays[at], BMX_WRITE, &data[at])) != BMX_OK)
            return status;
    }
    for (int64_t i = 0; i <= a->rows; i++) {
        if (!as_triplets)
            put_index(c->arrays[0], data[0], i, entry + base);
        for (int64_t j = 0; i < a->rows && j < a->cols; j++) {
            const int64_t place = as_triplets ? count - 1 - entry : entry;
            if (!has_entry(a, i, j))
                continue;
            if (as_triplets)
                put_index(c->arrays[0], data[0], place, i + base);
            put_index(c->arrays[1], data[1], place, j + base);
            memcpy((char *)data[2] + place * size, a->before + locate(a, i, j) * size,
                   (size_t)size);
            entry++;
        }
    }
    return (as_triplets ? bmx_csr_from_triplets : bmx_csr_wrap)(
        a->rows, a->cols, base, c->arrays[0], c->arrays[1], c->arrays[2], &c->csr);
}

static bool should_have_entry(const problem *p, int64_t i, int64_t j) {
    const array *a = &p->arrays[BMX_A];
    if (p->args.routine != BMX_CSRGEMM)
        return p->args.routine == BMX_CSR2CSC ? has_entry(a, j, i) : has_entry(a, i, j);
    int64_t k = 0;
    while (k < a->cols && !(has_entry(a, i, k) && has_entry(&p->arrays[BMX_B], k, j)))
        k++;
    return k < a->cols;
}

/* Writes a sparse result into C. Where its structure is wrong it spoils a guard value, so that the
 * oracle fails it. */
static bmx_status expand(const problem *p, const bmx_csr *result) {
    const bmx_csr_parts r = bmx_csr_parts_of(result);
    const bmx_mat arrays[] = {r.offsets, r.columns, r.values};
    const array *c = &p->arrays[BMX_C];
    void *data[3];
    for (int at = 0; at < 3; at++) {
        const bmx_status status = bmx_host(arrays[at], BMX_READ, &data[at]);
        if (status != BMX_OK)
            return status;
    }
    int64_t entry = 0;
    for (int64_t i = 0; i < c->rows && r.rows == c->rows && r.cols == c->cols; i++) {
        bool is_right = get_index(r.offsets, data[0], i) == entry + r.base;
        for (int64_t j = 0; j < c->cols; j++) {
            const bool is_there = should_have_entry(p, i, j);
            is_right = is_right &&
                       (!is_there ||
                        (entry < r.entries && get_index(r.columns, data[1], entry) == j + r.base));
            put_number(c, c->now, locate(c, i, j),
                       is_right && is_there ? get_number(c, data[2], entry) : (exact){0, 0});
            entry += is_there;
        }
        if (!is_right || get_index(r.offsets, data[0], i + 1) != entry + r.base ||
            (i == c->rows - 1 && entry != r.entries))
            c->now[0] = 0;
    }
    return BMX_OK;
}

static bmx_status call_sparse(const problem *p, const mats *m, const compressed *in, bmx_ctx *ctx,
                              bmx_csr **result) {
    const bmx_mat *v = m->views;
    switch (p->args.routine) {
    case BMX_CSRMV:
    case BMX_CSRMM:
        return (p->args.routine == BMX_CSRMV ? bmx_spmv : bmx_spmm)(
            ctx, p->args.transa, m->alpha, in[0].csr, v[BMX_B], m->beta, v[BMX_C]);
    case BMX_CSRGEMM:
        return bmx_spgemm(ctx, in[0].csr, in[1].csr, result);
    case BMX_CSR2CSC:
        return bmx_csr_transpose(ctx, p->args.transa, in[0].csr, result);
    case BMX_DENSE2CSR:
        return bmx_csr_from_dense(ctx, v[BMX_A], p->random % 2 ? BMX_I32 : BMX_I64,
                                  (int64_t)(p->random / 2 % 2), result);
    case BMX_CSR2DENSE:
        return bmx_csr_to_dense(ctx, in[0].csr, v[BMX_C]);
    default:
        return bmx_csr_diagonal(ctx, in[0].csr, v[BMX_C]);
    }
}

bmx_status call_on_sparse(const problem *p, const mats *m, bmx_ctx *ctx) {
    compressed inputs[2] = {{.csr = NULL}, {.csr = NULL}};
    uint64_t random = p->random;
    bmx_csr *result = NULL;
    bmx_status status = BMX_OK;
    for (int slot = BMX_A; status == BMX_OK && slot <= BMX_B && p->arrays[slot].is_sparse; slot++)
        status = compress(&p->arrays[slot], next_random(&random), &inputs[slot]);
    if (status == BMX_OK)
        status = call_sparse(p, m, inputs, ctx, &result);
    if (status == BMX_OK && result)
        status = expand(p, result);
    bmx_csr_free(result);
    for (int slot = BMX_A; slot <= BMX_B; slot++) {
        bmx_csr_free(inputs[slot].csr);
        for (int at = 0; at < 3; at++)
            bmx_free(inputs[slot].arrays[at]);
    }
    return status;
}
