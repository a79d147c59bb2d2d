/* A problem's numbers. Whatever the call must neither read nor write is a NaN. */
#include "suite/cases.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { GUARD_BYTE = 0xFF, TRAILING_GUARDS = 16 };

/* Never 0: a library may skip a zero, and so the NaN that it would meet. */
static double draw_part(problem *p) {
    const uint64_t bits = next_random(&p->random);
    const double size = p->data == TIED_DATA ? (double)(1 + (bits >> 60) % 3)
                                             : 0.03125 + (double)(int64_t)(bits >> 11) * 0x1p-53;
    return copysign(size, (double)(int)(bits & 2) - 1);
}

/* Squares of these overflow or vanish, while the results do not. */
static double scale_of(const problem *p, int slot) {
    const bool is_wide = is_double(p->args.type),
               is_tied = p->arrays[BMX_A].structure == BMX_TRIANGULAR;
    const bool is_narrow = p->routine->product && p->arrays[BMX_A].type == BMX_F16;
    const bmx_operation op = p->routine->operation;
    const double min_normal = is_narrow ? 0x1p-11 : is_wide ? DBL_MIN : FLT_MIN;
    const double big = is_narrow             ? 1e2
                       : op == BMX_OP_RANK_K ? (is_wide ? 1e150 : 1e15)
                       : is_wide             ? 1e200
                                             : 1e25;
    const bool leads = slot == BMX_A || !p->arrays[BMX_A].kind || op == BMX_OP_ROTM ||
                       op == BMX_OP_MAKE_REFLECTOR || op == BMX_OP_REFLECT;
    if ((slot == BMX_A && (op == BMX_OP_ROTM || op == BMX_OP_REFLECT)) || p->arrays[slot].is_unit)
        return 1;
    switch (p->data) {
    case HUGE_DATA:
        return leads || op == BMX_OP_DIVIDE ? big : slot == BMX_B ? 1 / big : 1;
    case TINY_DATA:
        return leads || (slot == BMX_C && !is_tied) ? 1 / big : 1;
    case SUBNORMAL_DATA:
        return slot == BMX_C || (leads && !is_tied) ? min_normal / 64 : 1;
    default:
        return 1;
    }
}

static void put_entry(problem *p, array *a, int64_t i, int64_t j, double scale) {
    const int64_t place = locate(a, i, j);
    if (place < 0 || (i == j && a->is_unit))
        return;
    exact value = {draw_part(p), is_complex(a->type) ? draw_part(p) : 0};
    /* A dominant diagonal keeps solutions in range. */
    if (a->structure == BMX_TRIANGULAR && i == j)
        value.re += copysignl(1, value.re);
    else if (a->structure == BMX_TRIANGULAR)
        scale /= (double)a->rows;
    if (a->structure == BMX_HERMITIAN && i == j)
        value.im = NAN;
    put_number(a, a->now, place, (exact){value.re * scale, value.im * scale});
}

/* Between 1/16 and 1 in size. */
static uint16_t draw_half(problem *p, bmx_type type) {
    const uint64_t bits = next_random(&p->random), one = type == BMX_F16 ? 0x3C00 : 0x3F80;
    return (uint16_t)((bits >> 48 & 0x8000) |
                      (one - 1 - bits % (UINT64_C(4) << fraction_bits(type))));
}

/* The benchmark's large arrays take this way. */
static void fill_run(problem *p, const array *a, int64_t place, int64_t length) {
    void *start = a->now + place * size_of(a->type);
    length *= is_complex(a->type) ? 2 : 1;
    for (int64_t at = 0; at < length; at++)
        if (is_half(a->type))
            ((uint16_t *)start)[at] = draw_half(p, a->type);
        else if (is_double(a->type))
            ((double *)start)[at] = draw_part(p);
        else
            ((float *)start)[at] = (float)draw_part(p);
}

static void fill_entries(problem *p, array member, double scale) {
    array *a = &member;
    const bool is_plain = scale == 1 && a->structure == BMX_GENERAL &&
                          (a->kind == DENSE_ARRAY || (a->kind == VECTOR_ARRAY && a->ld == 1));
    const int64_t length = a->by_rows ? a->cols : a->rows;
    for (int64_t run = 0; run < run_count(a); run++) {
        const int64_t reach = a->kind == BAND_ARRAY ? a->kl + a->ku : length + run;
        if (is_plain)
            fill_run(p, a, a->lead + run * a->ld, length);
        for (int64_t at = max(0, run - reach); !is_plain && at < min(length, run + reach + 1); at++)
            put_entry(p, a, a->by_rows ? run : at, a->by_rows ? at : run, scale);
    }
}

/* Rows of every density, empty and full ones among them. */
static void thin_out(problem *p, const array *a) {
    static const uint64_t percents[] = {0, 2, 2, 10, 10, 40, 100};
    const uint64_t usual = percents[next_random(&p->random) % COUNT_OF(percents)];
    for (int64_t i = 0; i < a->rows; i++) {
        const uint64_t bits = next_random(&p->random) % 16, percent = bits == 0  ? 100
                                                                      : bits < 3 ? 0
                                                                                 : usual;
        for (int64_t j = 0; j < a->cols; j++)
            if (next_random(&p->random) % 100 >= percent)
                put_number(a, a->now, locate(a, i, j), (exact){0, 0});
    }
}

static bool is_read(const problem *p, int slot) {
    const bmx_operation op = p->routine->operation;
    const bool alpha_hides =
        p->routine->product || op == BMX_OP_AXPY || op == BMX_OP_UPDATE || op == BMX_OP_REFLECT;
    if (slot == BMX_C)
        return reads_output(p);
    return !alpha_hides || p->args.alpha.re != 0 || p->args.alpha.im != 0;
}

/* It goes where it cannot meet a zero of a triangle or a band, since that is not promised. */
static void plant_non_finite(problem *p) {
    const bmx_operation op = p->routine->operation;
    int slot = (int)(next_random(&p->random) % 3);
    if (op == BMX_OP_TRI_SOLVE || op == BMX_OP_ROTM || !p->arrays[slot].kind)
        slot = BMX_C;
    if (op == BMX_OP_TRI_MULTIPLY || (slot == BMX_B && p->arrays[BMX_A].kind == BAND_ARRAY))
        slot = BMX_A;
    if (!is_read(p, slot))
        slot = BMX_A;
    array *a = &p->arrays[slot];
    if (!a->kind || !is_read(p, slot) || a->rows == 0 || a->cols == 0)
        return;
    const int64_t i = (int64_t)(next_random(&p->random) % (uint64_t)a->rows);
    const int64_t j = (int64_t)(next_random(&p->random) % (uint64_t)a->cols);
    const int64_t place = locate(a, i, j) >= 0 ? locate(a, i, j) : locate(a, 0, 0);
    put_number(a, a->now, place, (exact){p->data == NAN_DATA ? NAN : -INFINITY, 1});
}

static void choose_parameters(problem *p) {
    array *parameters = &p->arrays[BMX_A], *numbers = &p->arrays[BMX_C];
    const int choice = (int)(next_random(&p->random) % 4);
    if (p->routine->operation == BMX_OP_ROTM) {
        put_number(parameters, parameters->now, parameters->lead, (exact){choice - 2, 0});
        for (int at = 1; at <= 4; at++)
            if (choice != 1 && choice != (at == 2 || at == 3 ? 2 : 3))
                put_number(parameters, parameters->now, parameters->lead + at, (exact){NAN, 0});
    } else if (p->args.routine == BMX_ROTG && choice < 2 && p->args.n % 2) {
        put_number(numbers, numbers->now, numbers->lead + choice, (exact){0, 0});
    } else if (p->args.routine == BMX_ROTMG) {
        for (int at = 0; at < 2; at++) {
            const long double weight =
                fabsl(get_number(numbers, numbers->now, numbers->lead + at).re);
            put_number(numbers, numbers->now, numbers->lead + at,
                       (exact){weight * (choice == at       ? 1e-9L
                                         : choice == at + 2 ? 1e9L
                                                            : 1),
                               0});
        }
    }
}

bool fill_problem(problem *p, bool guarded) {
    if (p->args.routine == BMX_ROTMG || (p->args.routine == BMX_ROTG && p->data >= NAN_DATA))
        p->data = ORDINARY_DATA;
    for (int slot = BMX_A; slot <= BMX_C; slot++) {
        array *a = &p->arrays[slot];
        if (!a->kind)
            continue;
        const bool has_runs = a->kind == DENSE_ARRAY || a->kind == BAND_ARRAY;
        a->total =
            round_up(a->lead + (int64_t)array_span(a) + TRAILING_GUARDS, has_runs ? a->ld : 1);
        a->now = aligned_alloc(256, (size_t)round_up((int64_t)array_bytes(a), 256));
        a->before = guarded || a->is_output ? malloc(array_bytes(a)) : a->now;
        if (!a->now || !a->before)
            return false;
        memset(a->now, GUARD_BYTE, array_bytes(a));
        /* A benchmark's peer need not cope with NaNs in an output that it overwrites. */
        if (!is_read(p, slot) && (guarded || slot != BMX_C || !p->routine->product))
            continue;
        for (int64_t at = 0; at < max(1, a->members); at++)
            fill_entries(p, member_of(p, at).arrays[slot], scale_of(p, slot));
        if (a->is_sparse)
            thin_out(p, a);
    }
    choose_parameters(p);
    if (p->data >= NAN_DATA)
        plant_non_finite(p);
    for (array *a = p->arrays; a < p->arrays + 3; a++)
        if (a->before != a->now)
            memcpy(a->before, a->now, array_bytes(a));
    return true;
}

void reset_outputs(problem *p) {
    for (array *a = p->arrays; a < p->arrays + 3; a++)
        if (a->before != a->now)
            memcpy(a->now, a->before, array_bytes(a));
}

void free_problem(problem *p) {
    for (array *a = p->arrays; a < p->arrays + 3; a++) {
        if (a->before != a->now)
            free(a->before);
        free(a->now);
        a->before = a->now = NULL;
    }
}

bmx_args host_arguments(const problem *p) {
    bmx_args call = p->args;
    for (int slot = BMX_A; slot <= BMX_C; slot++) {
        call.operand[slot].buffer = p->arrays[slot].now;
        call.operand[slot].offset = p->arrays[slot].lead;
        call.operand[slot].type = (uint8_t)p->arrays[slot].type;
        call.operand[slot].batch_stride = p->arrays[slot].members ? p->arrays[slot].total : 0;
    }
    return call;
}
