#include "suite/oracle.h"

#include <stdio.h>
#include <stdlib.h>

/* The rows of a left factor, or the columns of a right one, that are judged. */
typedef struct {
    int64_t count, whole;
    struct line_entry {
        double re, im;
        bool is_there;
    } * entries;
    long double *norms;
} lines;

/* Spread evenly, with both ends. */
static int64_t line_number(const lines *l, int64_t at) {
    return l->count == l->whole ? at : at * (l->whole - 1) / (l->count - 1);
}

static bool read_lines(const problem *p, factor f, bool is_left, int64_t inner, lines *l) {
    const array *a = &p->arrays[f.slot];
    /* A solve is judged by putting its result back in. */
    const char *memory =
        f.slot == BMX_C && p->routine->operation == BMX_OP_TRI_SOLVE ? a->now : a->before;
    const bool runs_along_rows = is_left == (f.trans == BMX_NO_TRANS);
    l->entries = calloc((size_t)(l->count * inner + 1), sizeof *l->entries);
    l->norms = calloc((size_t)l->count + 1, sizeof *l->norms);
    for (int64_t at = 0; l->entries && l->norms && at < l->count; at++) {
        const int64_t line = line_number(l, at);
        for (int64_t k = 0; k < inner; k++) {
            exact value;
            const bool is_there = get_entry(a, memory, runs_along_rows ? line : k,
                                            runs_along_rows ? k : line, &value);
            value = f.trans == BMX_CONJ_TRANS ? conjugate(value) : value;
            l->entries[at * inner + k] =
                (struct line_entry){(double)value.re, (double)value.im, is_there};
            /* A sparse matrix may never meet it. */
            if (is_finite(value))
                l->norms[at] += value.re * value.re + value.im * value.im;
        }
        l->norms[at] = sqrtl(l->norms[at]);
    }
    return l->entries && l->norms;
}

static exact inner_product(const struct line_entry *x, const struct line_entry *y, int64_t length) {
    exact sum = {0, 0};
    for (int64_t k = 0; k < length; k++)
        if (x[k].is_there && y[k].is_there)
            sum = add(sum, multiply((exact){x[k].re, x[k].im}, (exact){y[k].re, y[k].im}));
    return sum;
}

typedef struct {
    const problem *p;
    product form;
    bool solves;
    lines left[2], right[2];
} factors;

/* A right-hand side with a NaN or Inf in it must pass that on, and has no residual. */
static bool is_spoilt(const problem *p, int64_t i, int64_t j) {
    const array *b = &p->arrays[BMX_C];
    const bool is_right = p->args.side == BMX_RIGHT;
    exact value = {0, 0};
    for (int64_t k = 0;
         p->data >= NAN_DATA && is_finite(value) && k < (is_right ? b->cols : b->rows); k++)
        get_entry(b, b->before, is_right ? i : k, is_right ? k : j, &value);
    return !is_finite(value);
}

static void judge_element(const factors *f, int64_t row, int64_t col, verdict *v) {
    const problem *p = f->p;
    const array *c = &p->arrays[BMX_C];
    const int64_t i = line_number(&f->left[0], row), j = line_number(&f->right[0], col);
    const int64_t inner = f->form.inner;
    const exact alpha = f->solves ? (exact){1, 0} : exact_of(p->args.alpha),
                beta = exact_of(p->args.beta);
    exact old, sum = {0, 0};
    if (locate(c, i, j) < 0)
        return;
    get_entry(c, c->before, i, j, &old);
    const exact found = get_number(c, c->now, locate(c, i, j));
    long double size = 0, spread = modulus(alpha);
    for (int term = 0; term < f->form.terms; term++) {
        const lines *left = &f->left[term], *right = &f->right[term];
        const exact dot =
            inner_product(left->entries + row * inner, right->entries + col * inner, inner);
        sum = add(sum,
                  multiply(term && c->structure == BMX_HERMITIAN ? conjugate(alpha) : alpha, dot));
        size += modulus(alpha) * left->norms[row] * right->norms[col];
        spread += left->norms[row] + right->norms[col];
    }
    if (!is_zero(beta)) {
        sum = add(sum, multiply(beta, old));
        size += modulus(beta) * modulus(old);
    }
    long double bound = error_bound(p, (long double)(f->form.terms * inner), size, spread);
    if (is_half(c->type) && is_finite(sum))
        bound += ldexpl(modulus(sum) + bound, -1 - fraction_bits(c->type)) +
                 ldexpl(1, min_exponent(c->type) - 1);
    const bool must_be_real = c->structure == BMX_HERMITIAN && i == j;
    if (must_be_real && is_finite(sum))
        compare(v, i, j, (exact){0, found.im}, (exact){0, 0}, 0);
    if (!f->solves)
        compare(v, i, j, found, must_be_real ? (exact){sum.re, 0} : sum, bound);
    else if (!is_spoilt(p, i, j))
        compare(v, i, j, sum, multiply(exact_of(p->args.alpha), old), bound);
    else if (!is_finite(old))
        compare(v, i, j, found, old, 0);
}

void judge_product(const problem *p, judging how, verdict *v) {
    const array *c = &p->arrays[BMX_C];
    factors f = {p, p->routine->product(p), .solves = p->routine->operation == BMX_OP_TRI_SOLVE};
    bool has_memory = true;
    if (is_zero(exact_of(p->args.alpha))) {
        f.form.terms = 0;
        f.solves = false;
    }
    for (int term = 0; term < 2; term++) {
        f.left[term] = (lines){.whole = c->rows,
                               .count = how.max_lines ? min(c->rows, how.max_lines) : c->rows};
        f.right[term] = (lines){.whole = c->cols,
                                .count = how.max_lines ? min(c->cols, how.max_lines) : c->cols};
        if (term < f.form.terms)
            has_memory = has_memory &&
                         read_lines(p, f.form.left[term], true, f.form.inner, &f.left[term]) &&
                         read_lines(p, f.form.right[term], false, f.form.inner, &f.right[term]);
    }
    for (int64_t row = 0; has_memory && row < f.left[0].count; row++)
        for (int64_t col = 0; col < f.right[0].count; col++)
            judge_element(&f, row, col, v);
    if (!has_memory) {
        v->worst = INFINITY;
        snprintf(v->text, sizeof v->text, "the oracle ran out of memory");
    }
    for (int term = 0; term < 2; term++) {
        free(f.left[term].entries);
        free(f.left[term].norms);
        free(f.right[term].entries);
        free(f.right[term].norms);
    }
}
