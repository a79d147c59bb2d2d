/* Drawing a case's arguments. Flags go through every combination in turn; the rest is random. */
#include "suite/cases.h"

#include <stdio.h>

/* SplitMix64 */
uint64_t next_random(uint64_t *state) {
    uint64_t bits = *state += UINT64_C(0x9E3779B97F4A7C15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xBF58476D1CE4E5B9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94D049BB133111EB);
    return bits ^ bits >> 31;
}

static int below(problem *p, int64_t limit) {
    return (int)(next_random(&p->random) % (uint64_t)limit);
}

#define ONE_OF(p, list) (list)[below(p, COUNT_OF(list))]

static int take_digit(int *number, int base) {
    const int digit = *number % base;
    *number /= base;
    return digit;
}

static bmx_trans take_trans(const problem *p, int *number) {
    const routine_case *routine = routine_cases[p->args.routine];
    const bool is_update =
        routine->operation == BMX_OP_RANK_K || routine->operation == BMX_OP_RANK_2K;
    if (p->args.routine == BMX_CSR2CSC)
        return BMX_TRANS + take_digit(number, 2);
    if (!is_update || !is_complex(p->args.type))
        return (bmx_trans)(BMX_NO_TRANS + take_digit(number, 3));
    if (take_digit(number, 2) == 0)
        return BMX_NO_TRANS;
    return routine->structure == BMX_HERMITIAN ? BMX_CONJ_TRANS : BMX_TRANS;
}

static void draw_flags(problem *p, const routine_row *row, int number) {
    bmx_args *args = &p->args;
    if (row->form > FORM_VECTOR)
        args->layout = BMX_COL_MAJOR - take_digit(&number, 2);
    if (takes_argument(row, ARG_TRANSA))
        args->transa = take_trans(p, &number);
    if (takes_argument(row, ARG_TRANSB))
        args->transb = take_trans(p, &number);
    if (takes_argument(row, ARG_UPLO))
        args->uplo = BMX_UPPER + take_digit(&number, 2);
    if (takes_argument(row, ARG_SIDE))
        args->side = BMX_LEFT + take_digit(&number, 2);
    if (takes_argument(row, ARG_DIAG))
        args->diag = BMX_NON_UNIT + take_digit(&number, 2);
}

/* The edges are those of our kernels' leaves and groups, of tiles, and of the short cut. */
static int64_t draw_size(problem *p, routine_form form, int64_t about) {
    static const int small[] = {0, 1, 1, 2, 3, 4, 5, 7, 8, 9, 13, 16, 17, 23};
    static const int edges[] = {32, 64, 128, 256, 512, 4096, 8192, 65536};
    const int edge_count = form == FORM_VECTOR ? 8 : form == FORM_MATRIX ? 4 : 5;
    if (about)
        return about + below(p, about / 8 + 2);
    return below(p, 3) ? ONE_OF(p, small) : edges[below(p, edge_count)] + below(p, 3) - 1;
}

static void draw_sizes(problem *p, const routine_row *row, int64_t about) {
    static const int widths[] = {0, 1, 2, 5, 40};
    bmx_args *args = &p->args;
    args->m = takes_argument(row, ARG_M) ? draw_size(p, row->form, about) : 0;
    args->n = draw_size(p, row->form, about);
    if (takes_argument(row, ARG_K))
        args->k = row->form == FORM_MATRIX ? draw_size(p, row->form, about) : ONE_OF(p, widths);
    if (takes_argument(row, ARG_KL)) {
        args->kl = ONE_OF(p, widths);
        args->ku = ONE_OF(p, widths);
    }
}

/* CPU libraries pack blocks of a few hundred rows. CLBlast's tables take to its large kernel
 * between 64 and 1984 cubed, and the cuda backend changes method at 512, 1024 and 2048. */
static void draw_large_sizes(problem *p, const routine_row *row, int number) {
    static const int sides[LAST_LARGE_CASE - FIRST_LARGE_CASE + 1] = {513, 1025, 2049};
    const int side = sides[number - FIRST_LARGE_CASE];
    p->args.m = takes_argument(row, ARG_M) ? side + below(p, 64) : 0;
    p->args.n = side + below(p, 64);
    p->args.k = takes_argument(row, ARG_K) ? side + below(p, 64) : 0;
}

/* Each is exact in single precision. */
static bmx_factor draw_factor(problem *p, bool is_real) {
    static const double real_parts[] = {0, 1, 1, -1, 0.75, -1.375, 2.5, 0.4375};
    const double re = ONE_OF(p, real_parts);
    const bool is_plain = is_real || !is_complex(p->args.type) || below(p, re == 0 ? 4 : 2) != 1;
    return (bmx_factor){.re = re, .im = is_plain ? 0 : -0.625};
}

static void draw_increments(problem *p, const routine_row *row) {
    static const int increments[] = {1, 1, 1, 1, 2, 3, -1, -2};
    for (int slot = BMX_A; slot <= BMX_C; slot++)
        if (row->operand[slot].kind == KIND_VECTOR)
            p->args.operand[slot].ld = row->form == FORM_VECTOR && p->args.n < 30 && !below(p, 6)
                                           ? 0
                                           : ONE_OF(p, increments);
}

/* A matrix starts inside a larger one, so that a Mat can wrap it with all its guards. */
static void draw_places(problem *p) {
    static const int paddings[] = {0, 0, 1, 3, 8};
    for (int slot = BMX_A; slot <= BMX_C; slot++) {
        array *a = &p->arrays[slot];
        const int padding = ONE_OF(p, paddings);
        a->lead = 16 + below(p, 4);
        if (a->kind == DENSE_ARRAY || a->kind == BAND_ARRAY) {
            p->args.operand[slot].ld = a->ld += padding;
            a->lead = a->ld * divide_up(8, a->ld) + below(p, padding + 1);
        }
    }
}

void choose_types(bmx_args *args, int number) {
    enum { S = BMX_F32, D, C, Z, H = BMX_F16, B };
    /* From and to, by the type in which the conversion is counted. */
    static const uint8_t conversions[4][6][2] = {{{S, H}, {S, B}, {H, S}, {B, S}, {H, B}, {B, B}},
                                                 {{D, S}, {S, D}, {D, H}, {D, B}, {H, D}, {D, D}},
                                                 {{S, C}, {H, C}, {C, C}, {S, C}, {B, C}, {C, C}},
                                                 {{Z, C}, {C, Z}, {D, Z}, {D, C}, {S, Z}, {B, Z}}};
    const uint8_t half = (uint8_t)routine_table[args->routine].operand[BMX_A].type;
    if (args->routine == BMX_CONVERT) {
        args->operand[BMX_A].type = conversions[args->type - 1][number % 6][0];
        args->operand[BMX_C].type = conversions[args->type - 1][number % 6][1];
    } else if (half) {
        args->operand[BMX_A].type = args->operand[BMX_B].type = half;
        args->operand[BMX_C].type = number % 2 ? BMX_F32 : half;
    }
}

/* The large count passes the length of the lists that cuBLAS's solve is given. */
static void draw_batch(problem *p, const routine_row *row) {
    bmx_args *args = &p->args;
    const bool is_tiny = max(args->m, max(args->n, args->k)) < 6;
    if (!row->is_batched && !(row->operand[BMX_A].type && !below(p, 4)))
        return;
    const int64_t count = is_tiny && below(p, 2) ? 2049 : 2 + below(p, 2);
    for (int slot = BMX_A; slot <= BMX_C; slot++)
        args->operand[slot].batch_count = slot == BMX_C || below(p, 4) ? count : 0;
}

void draw_problem(problem *p, bmx_routine routine, bmx_type type, uint64_t seed, int number,
                  int64_t size) {
    const routine_row *row = &routine_table[routine];
    *p = (problem){.args = {.routine = routine, .type = type}, .random = seed};
    for (const char *letter = routine_name(routine, type); *letter; letter++)
        p->random = next_random(&p->random) + (unsigned char)*letter;
    p->random = next_random(&p->random) + (uint64_t)number;
    const bool is_large = number >= FIRST_LARGE_CASE && number <= LAST_LARGE_CASE &&
                          row->form == FORM_MATRIX && !size;
    draw_flags(p, row, is_large ? below(p, FIRST_LARGE_CASE) : number);
    if (is_large)
        draw_large_sizes(p, row, number);
    else
        draw_sizes(p, row, size);
    if (takes_argument(row, ARG_ALPHA))
        p->args.alpha = draw_factor(p, row->real_alpha);
    /* There are few large cases, so each must reach the kernel and show its errors. */
    if (is_large && p->args.alpha.re == 0)
        p->args.alpha.re = 1;
    if (takes_argument(row, ARG_BETA))
        p->args.beta = draw_factor(p, row->real_beta);
    draw_increments(p, row);
    choose_types(&p->args, row->is_standard ? 0 : below(p, 6));
    draw_batch(p, row);
    p->data = is_large || below(p, 2) ? ORDINARY_DATA : (data_kind)below(p, DATA_KINDS);
    shape_problem(p);
    draw_places(p);
}

void describe_problem(const problem *p, char *text, size_t size) {
    static const char *const data_names[] = {"ordinary",  "tied", "huge", "tiny",
                                             "subnormal", "NaN",  "Inf"};
    const routine_row *row = &routine_table[p->args.routine];
    FILE *file = fmemopen(text, size, "w");
    if (!file)
        return;
    if (p->args.layout)
        fprintf(file, "layout=%s ", p->args.layout == BMX_ROW_MAJOR ? "row" : "col");
    for (const argument *arg = row->args; *arg != ARG_END; arg++) {
        const bmx_factor *f = *arg == ARG_ALPHA ? &p->args.alpha : &p->args.beta;
        const int64_t value = argument_value(&p->args, *arg);
        if (*arg <= ARG_DIAG)
            fprintf(file, "%s=%s ", argument_name(row, *arg), letter_of((int)value));
        else if (*arg == ARG_ALPHA || *arg == ARG_BETA)
            fprintf(file, f->im == 0 ? "%s=%g " : "%s=%g%+gi ", argument_name(row, *arg), f->re,
                    f->im);
        else if (*arg <= ARG_BATCH || (*arg >= ARG_LDA && *arg <= ARG_NRHS))
            fprintf(file, "%s=%lld ", argument_name(row, *arg), (long long)value);
    }
    fprintf(file, "data=%s", data_names[p->data]);
    fclose(file);
}
