#include "lapack/reduction.h"

#include "lapack/algorithms.h"
#include "routine/host.h"

/* Within a panel, the matrix is A - L R^H. Its adjoint is A^H - R L^H, so the step that reduces a
 * column reduces a row too. */
typedef struct {
    bmx_operand a;                 /* on the engine, from the panel's corner */
    bmx_operand panel, l, r, taus; /* on the host */
} side;

typedef struct {
    engine *engine, host;
    int64_t width;
    bmx_operand here, there; /* room for all that `side` has on the host, and for L and R */
    int64_t terms;           /* the columns of L and R so far */
} reduction;

/* The host's room has L, R, two panels, two columns of taus, and two spare ones. */
enum { PANELS = 6, VECTORS = 4 };

static reduction start(engine *e, bmx_operand a, workspace *here, workspace *there) {
    const int64_t width = min(max(3, block_width(&(engine){.where = RESIDENT}) / 8), a.rows);
    return (reduction){e, host_engine(e), width,
                       borrow_on_host(e, here, a.type, a.rows, PANELS * width + VECTORS),
                       .there = borrow(e, there, a.type, a.rows, 4 * width)};
}

static side start_panel(reduction *r, bmx_operand a, int64_t corner, int which) {
    const int64_t n = a.rows - corner, width = r->width;
    const bmx_operand room = rows_of(r->here, 0, n), rest = block_of(a, corner, corner, n, n);
    const side s = {which ? adjoint(rest) : rest, cols_of(room, (4 + which) * width, min(width, n)),
                    cols_of(room, 2 * width * which, 2 * width),
                    cols_of(room, 2 * width * !which, 2 * width),
                    block_of(r->here, corner, PANELS * width + which, n, 1)};
    fetch(r->engine, cols_of(s.a, 0, s.panel.cols), s.panel);
    note_status(&r->host, r->engine->status);
    r->terms = 0;
    return s;
}

static void update_column(reduction *r, const side *s, int64_t j, int64_t first) {
    const int64_t rows = s->a.rows - first;
    multiply(&r->host, -1, block_of(s->l, first, 0, rows, r->terms),
             adjoint(block_of(s->r, j, 0, 1, r->terms)), 1, block_of(s->panel, first, j, rows, 1));
}

/* Makes the reflector that clears column j below row `first`. L gains its v, and R gains
 * tau A^H v, from row j + 1. */
static void reflect_column(reduction *r, const side *s, int64_t j, int64_t first) {
    engine *host = &r->host;
    const int64_t rows = s->a.rows - first, cols = s->a.cols - j - 1, terms = r->terms++;
    const bmx_operand column = block_of(s->panel, first, j, rows, 1), tau = rows_of(s->taus, j, 1);
    const bmx_operand v = block_of(s->l, first, terms, rows, 1),
                      y = block_of(s->r, j + 1, terms, cols, 1);
    make_reflector(host, column, tau);
    if (cols == 0 || host->status != BMX_OK)
        return;
    copy_block(host, column, v);
    set_element(&v, 0, 0, 1);
    const bmx_operand a = block_of(s->a, first, j + 1, rows, cols);
    const bmx_operand product =
        multiply_from_host(r->engine, a.structure ? a : adjoint(a), v, r->there);
    /* The host does these while the device has the product. */
    const bmx_operand spare = block_of(r->here, 0, PANELS * r->width + 2, cols, 1);
    const bmx_operand weights = dense_operand(host_address(&spare, 0, 0), v.type, terms, 1, terms);
    multiply(host, 1, adjoint(block_of(s->l, first, 0, rows, terms)), v, 0, weights);
    multiply(host, 1, block_of(s->r, j + 1, 0, cols, terms), weights, 0, y);
    fetch(r->engine, product, spare);
    note_status(host, r->engine->status);
    combine(host, element_at(&tau, 0, 0), spare, -element_at(&tau, 0, 0), y);
}

static void copy_real_part(const reduction *r, const side *s, int64_t i, int64_t j,
                           bmx_operand diagonal) {
    if (r->host.status == BMX_OK)
        set_element(&diagonal, j, 0, creal(element_at(&s->panel, i, j)));
}

static void keep_reflectors(const reduction *r, const side *s, int64_t first) {
    const int64_t rows = s->a.rows - first;
    put(r->engine, below_diagonal(rows_of(s->panel, first, rows)),
        block_of(s->a, first, 0, rows, s->panel.cols));
}

/* Gives the rows of L or R that lie below the panel, on the engine. */
static bmx_operand send_terms(const reduction *r, const side *s, int which) {
    const int64_t done = s->panel.cols, rows = s->a.rows - done;
    const bmx_operand sent = block_of(r->there, 0, 2 * r->width * which, rows, 2 * done);
    put(r->engine, block_of(s->l, done, 0, rows, 2 * done), sent);
    return sent;
}

static bmx_operand trailing(const side *s) {
    const int64_t done = s->panel.cols;
    return block_of(s->a, done, done, s->a.rows - done, s->a.rows - done);
}

/* With w = y - (tau y^H v / 2) v, both reflections come to A - v w^H - w v^H. */
static void reflect_both_sides(reduction *r, const side *s, int64_t j) {
    engine *host = &r->host;
    const int64_t rows = s->a.rows - j - 1, term = r->terms;
    const bmx_operand v = block_of(s->l, j + 1, term, rows, 1),
                      w = block_of(s->r, j + 1, term, rows, 1);
    const bmx_operand dot = block_of(r->here, 0, PANELS * r->width + 2, 1, 1);
    reflect_column(r, s, j, j + 1);
    multiply(host, 1, adjoint(w), v, 0, dot);
    if (host->status == BMX_OK)
        combine(host, -element_at(&s->taus, j, 0) * element_at(&dot, 0, 0) / 2, v, 1, w);
    copy_block(host, w, block_of(s->l, j + 1, term + 1, rows, 1));
    copy_block(host, v, block_of(s->r, j + 1, term + 1, rows, 1));
    r->terms++;
}

static bmx_operand every_other_column(bmx_operand a, int first) {
    a = cols_of(a, first, a.cols / 2);
    a.col_stride *= 2;
    return a;
}

static void reduce_hermitian(engine *e, bmx_operand a, bmx_operand diagonals, bmx_operand taus) {
    WORKSPACE(here);
    WORKSPACE(there);
    reduction r = start(e, a, &here, &there);
    for (int64_t corner = 0; corner < a.rows && e->status == BMX_OK; corner += r.width) {
        const side s = start_panel(&r, structured(a, BMX_HERMITIAN, BMX_LOWER, 0), corner, 0);
        for (int64_t j = 0; j < s.panel.cols; j++) {
            update_column(&r, &s, j, j);
            copy_real_part(&r, &s, j, j, block_of(diagonals, corner, 0, s.a.rows, 1));
            if (j + 1 == s.a.rows)
                break;
            reflect_both_sides(&r, &s, j);
            copy_real_part(&r, &s, j + 1, j, block_of(diagonals, corner, 1, s.a.rows, 1));
        }
        note_status(e, r.host.status);
        keep_reflectors(&r, &s, 1);
        const bmx_operand terms = send_terms(&r, &s, 0);
        subtract_pair(e, every_other_column(terms, 0), every_other_column(terms, 1), trailing(&s));
    }
    put(e, block_of(r.here, 0, PANELS * r.width, a.rows - 1, 1), rows_of(taus, 0, a.rows - 1));
}

static void reduce_general(engine *e, bmx_operand a, bmx_operand diagonals, bmx_operand taus) {
    WORKSPACE(here);
    WORKSPACE(there);
    reduction r = start(e, a, &here, &there);
    for (int64_t corner = 0; corner < a.rows && e->status == BMX_OK; corner += r.width) {
        const side sides[] = {start_panel(&r, a, corner, 0), start_panel(&r, a, corner, 1)};
        const int64_t n = a.rows - corner;
        for (int64_t j = 0; j < sides[0].panel.cols; j++)
            for (int which = 0; which < 2 && j + which < n; which++) {
                update_column(&r, &sides[which], j, j + which);
                reflect_column(&r, &sides[which], j, j + which);
                copy_real_part(&r, &sides[which], j + which, j,
                               block_of(diagonals, corner, which, n, 1));
            }
        note_status(e, r.host.status);
        for (int which = 0; which < 2; which++)
            keep_reflectors(&r, &sides[which], which);
        const bmx_operand left = send_terms(&r, &sides[0], 0), right = send_terms(&r, &sides[1], 1);
        multiply(e, -1, left, adjoint(right), 1, trailing(&sides[0]));
    }
    for (int which = 0; which < 2; which++)
        put(e, block_of(r.here, 0, PANELS * r.width + which, a.rows - which, 1),
            block_of(taus, 0, which, a.rows - which, 1));
}

/* Streaming would send the whole matrix for each column. */
static void reduce(engine *e, __typeof__(reduce_general) *method, bmx_operand a,
                   bmx_operand diagonals, bmx_operand taus) {
    engine host = host_engine(e);
    if (e->status == BMX_OK)
        method(e->where == RESIDENT ? e : &host, a, diagonals, taus);
    note_status(e, host.status);
}

void tridiagonalize(engine *e, bmx_operand a, bmx_operand diagonals, bmx_operand taus) {
    reduce(e, reduce_hermitian, a, diagonals, taus);
}

void bidiagonalize(engine *e, bmx_operand a, bmx_operand diagonals, bmx_operand taus) {
    reduce(e, reduce_general, a, diagonals, taus);
}

void reflect_back(engine *e, bmx_operand a, int64_t first, bmx_operand taus, bmx_operand c) {
    const int64_t rows = a.rows - first, count = min(rows, a.cols);
    if (count > 0 && c.cols > 0)
        run_routine(e, BMX_ORMQR, block_of(a, first, 0, rows, count), rows_of(c, first, rows),
                    rows_of(taus, 0, count));
}
