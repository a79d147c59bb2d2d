#include "binding/lapack.h"
#include "routine/host.h"
#include "suite/lapack.h"

#include <dlfcn.h>
#include <stdio.h>

/* LAPACK's blocked algorithms want no more than this for each row or column. */
enum { WORK_PER_LINE = 256, WORK_BESIDES = 1 << 14 };

bmx_function lapack_function_in(void *library, const bmx_args *args) {
    char name[16];
    snprintf(name, sizeof name, "%s_", routine_name(args->routine, args->type));
    return library ? (bmx_function)dlsym(library, name) : NULL;
}

bmx_function standard_lapack_function(const bmx_args *args) {
    if (!dlopen("liblapack.so.3", RTLD_NOW | RTLD_LOCAL))
        return NULL;
    return lapack_function_in(dlopen("libblasmux-lapack.so.0", RTLD_NOW | RTLD_LOCAL), args);
}

static void reset(lapack_problem *p) {
    for (int slot = BMX_A; slot <= BMX_C; slot++)
        if (p->before[slot])
            memcpy(p->args.operand[slot].buffer, p->before[slot], p->bytes[slot]);
    p->call.info = 0;
}

typedef struct {
    int integers[ARGUMENTS];
    int *pivots;
    void *work, *more_work;
    double reals[2]; /* anorm and rcond, in the call's precision */
} fortran_arguments;

static void *word_for(const bmx_args *args, argument which, fortran_arguments *f) {
    const argument_row *row = &argument_table[which];
    if (row->kind == FLAG_ARGUMENT)
        return (void *)letter_of((int)argument_value(args, which));
    if (row->kind == ARRAY_ARGUMENT)
        return row->slot == BMX_C && f->pivots ? f->pivots : args->operand[row->slot].buffer;
    if (row->kind == SIZE_ARGUMENT || row->kind == STRIDE_ARGUMENT)
        f->integers[which] = (int)argument_value(args, which);
    void *const others[ARGUMENTS] = {[ARG_END] = (void *)1, /* a hidden length */
                                     [ARG_NORM] = args->transa == BMX_NO_TRANS ? "1" : "I",
                                     [ARG_ANORM] = &f->reals[0],
                                     [ARG_RCOND] = &f->reals[1],
                                     [ARG_WORK] = f->work,
                                     [ARG_IWORK] = f->more_work};
    return others[which] ? others[which] : &f->integers[which];
}

static void call_function(lapack_problem *p, bmx_function function, fortran_arguments *f,
                          double *seconds) {
    const bmx_operand *c = &p->call.views.operand[BMX_C];
    const bmx_operand anorm = dense_operand(&f->reals[0], real_type(p->args.type), 1, 1, 1);
    const bmx_operand rcond = dense_operand(&f->reals[1], real_type(p->args.type), 1, 1, 1);
    const argument *arg = routine_table[p->args.routine].args;
    int64_t *pivots = c->buffer;
    void *words[MAX_LAPACK_WORDS];
    for (int at = 0; at < MAX_LAPACK_WORDS; at++, arg += *arg != ARG_END)
        words[at] = word_for(&p->args, *arg, f);
    for (int64_t i = 0; f->pivots && i < c->rows; i++)
        f->pivots[i] = (int)pivots[i] + 1;
    set_element(&anorm, 0, 0, 4);
    const double start = seconds_now();
    call_with_words(function, words);
    *seconds = seconds_now() - start;
    for (int64_t i = 0; f->pivots && i < c->rows; i++)
        pivots[i] = f->pivots[i] - 1;
    p->call.info = f->integers[ARG_INFO];
    p->call.inverse_norm = 1 / (4 * creal(element_at(&rcond, 0, 0)));
}

bmx_status run_by_fortran(lapack_problem *p, bmx_function function, double *seconds) {
    const bmx_operand *c = &p->call.views.operand[BMX_C];
    const int64_t lines = max(max(p->args.m, p->args.n), p->args.k);
    const int64_t lwork = min(WORK_PER_LINE * lines + WORK_BESIDES, INT32_MAX);
    if (!function)
        return BMX_ERR_UNSUPPORTED;
    fortran_arguments f = {{[ARG_LWORK] = (int)lwork},
                           is_index(c->type) ? malloc((size_t)c->rows * sizeof(int)) : NULL,
                           malloc((size_t)(lwork * size_of(p->args.type))),
                           .more_work = malloc((size_t)lines * 2 * sizeof(double))};
    const bool has_memory = f.work && f.more_work && (f.pivots || !is_index(c->type));
    reset(p);
    if (has_memory)
        call_function(p, function, &f, seconds);
    free(f.pivots);
    free(f.work);
    free(f.more_work);
    return has_memory ? BMX_OK : BMX_ERR_OUT_OF_MEMORY;
}

static bmx_status call_on(const bmx_args *args, bmx_ctx *ctx, const bmx_mat *mats, int64_t *info) {
    const bmx_mat a = mats[BMX_A], b = mats[BMX_B], c = mats[BMX_C];
    switch (args->routine) {
    case BMX_GETRF:
        return bmx_getrf(ctx, a, c, info);
    case BMX_GETRS:
        return bmx_getrs(ctx, args->transa, a, c, b);
    case BMX_GETRI:
        return bmx_getri(ctx, a, c, info);
    case BMX_POTRF:
        return bmx_potrf(ctx, bmx_hermitian(a, args->uplo), info);
    case BMX_POTRS:
        return bmx_potrs(ctx, bmx_hermitian(a, args->uplo), b);
    case BMX_POTRI:
        return bmx_potri(ctx, bmx_hermitian(a, args->uplo), info);
    case BMX_TRTRI:
        return bmx_trtri(ctx, bmx_triangular(a, args->uplo, args->diag), info);
    case BMX_GEQRF:
        return bmx_geqrf(ctx, a, c);
    case BMX_ORGQR:
        return bmx_orgqr(ctx, a, c);
    case BMX_ORMQR:
        return bmx_ormqr(ctx, args->side, args->transa, a, c, b);
    case BMX_GELS:
        return bmx_gels(ctx, args->transa == BMX_NO_TRANS ? a : bmx_h(a), b, info);
    default:
        return BMX_ERR_UNSUPPORTED;
    }
}

static bmx_status make_mat(const bmx_args *args, int slot, bmx_ctx *ctx, bmx_layout layout,
                           bmx_mat *mat) {
    const operand_row *shape = &routine_table[args->routine].operand[slot];
    bmx_status status = bmx_new(shape->type ? shape->type : args->type, layout,
                                size_value(args, shape->rows), size_value(args, shape->cols), mat);
    if (status == BMX_OK)
        status = bmx_write(*mat, BMX_COL_MAJOR, args->operand[slot].buffer, args->operand[slot].ld);
    /* A copy onto itself takes it to the device before the clock starts. */
    return status == BMX_OK && !shape->type ? bmx_copy(ctx, *mat, *mat) : status;
}

bmx_status run_on_mats(lapack_problem *p, bmx_ctx *ctx, bmx_layout layout, double *seconds) {
    bmx_mat mats[BMX_ARRAYS] = {{0}};
    bmx_status status = BMX_OK;
    reset(p);
    for (int slot = BMX_A; slot <= BMX_C && status == BMX_OK; slot++)
        status = p->before[slot] ? make_mat(&p->args, slot, ctx, layout, &mats[slot]) : BMX_OK;
    status = status == BMX_OK ? bmx_wait(ctx) : status;
    const double start = seconds_now();
    status = status == BMX_OK ? call_on(&p->args, ctx, mats, &p->call.info) : status;
    status = status == BMX_OK ? bmx_wait(ctx) : status;
    *seconds = seconds_now() - start;
    for (int slot = BMX_A; slot <= BMX_C; slot++) {
        const bmx_argument *array = &p->args.operand[slot];
        if (status == BMX_OK && p->before[slot])
            status = bmx_read(mats[slot], BMX_COL_MAJOR, array->buffer, array->ld);
        bmx_free(mats[slot]);
    }
    return status;
}
