/* A = Q R, with Q as reflectors below the diagonal, and least squares. */
#include "lapack/algorithms.h"
#include "lapack/scaling.h"

/* A product of reflectors, as I - V T V^H. */
typedef struct {
    bmx_operand v, t;
    bmx_operand gram, w; /* room for V^H V, and for V^H times what is reflected */
} block_reflector;

/* Room for up to `width` reflectors of `rows` elements, which reflect up to `cols` columns. */
static block_reflector room_for(engine *e, workspace *space, bmx_type type, int64_t rows,
                                int64_t width, int64_t cols) {
    const int64_t heights[] = {rows, width, width, width}, widths[] = {width, width, width, cols};
    int64_t starts[5] = {0};
    bmx_operand parts[4];
    for (int at = 0; at < 4; at++)
        starts[at + 1] = starts[at] + round_up(heights[at], 8) * widths[at];
    void *buffer = borrow(e, space, type, starts[4], 1).buffer;
    for (int at = 0; at < 4; at++) {
        parts[at] = dense_operand(buffer, type, heights[at], widths[at], round_up(heights[at], 8));
        parts[at].offset = starts[at];
    }
    return (block_reflector){parts[0], parts[1], parts[2], parts[3]};
}

/* With D = diag(tau) and U the part of V^H V above its diagonal, (I + D U) T = D. That needs no
 * step on the host, and no division by a tau, which may be 0. */
static block_reflector gather(engine *e, block_reflector room, bmx_operand panel,
                              bmx_operand taus) {
    const int64_t width = panel.cols, below = panel.rows - width;
    const block_reflector h = {block_of(room.v, 0, 0, panel.rows, width),
                               block_of(room.t, 0, 0, width, width),
                               block_of(room.gram, 0, 0, width, width), rows_of(room.w, 0, width)};
    copy_block(e, triangle(rows_of(panel, 0, width), BMX_LOWER, BMX_UNIT), rows_of(h.v, 0, width));
    copy_block(e, rows_of(panel, width, below), rows_of(h.v, width, below));
    fill_block(e, 0, h.t);
    copy_block(e, taus, diagonal_of(h.t));
    if (width == 1)
        return h;
    fill_block(e, 0, h.gram);
    add_gram(e, 1, adjoint(h.v), 0, h.gram, BMX_UPPER);
    multiply_by_triangle(e, 1, triangle(h.t, BMX_UPPER, BMX_NON_UNIT), h.gram);
    solve_triangle(e, 1, triangle(h.gram, BMX_UPPER, BMX_UNIT), h.t);
    return h;
}

static void reflect(engine *e, const block_reflector *h, bmx_trans trans, bmx_operand c) {
    const bmx_operand w = cols_of(h->w, 0, c.cols), t = triangle(h->t, BMX_UPPER, BMX_NON_UNIT);
    multiply(e, 1, adjoint(h->v), c, 0, w);
    multiply_by_triangle(e, 1, trans == BMX_NO_TRANS ? t : adjoint(t), w);
    multiply(e, -1, h->v, w, 1, c);
}

void make_reflector(engine *e, bmx_operand a, bmx_operand tau) {
    const bmx_call larfg = {BMX_LARFG, BMX_OP_MAKE_REFLECTOR, a.type,
                            .operand = {rows_of(a, 1, a.rows - 1), rows_of(a, 0, 1), tau}};
    if (e->status == BMX_OK)
        e->status = execute(e->host, &larfg);
}

void geqrf(engine *e, lapack_call *call) {
    const bmx_operand a = call->views.operand[BMX_A], all_taus = call->views.operand[BMX_C];
    if (a.cols == 1 && e->where != RESIDENT) {
        make_reflector(e, a, all_taus);
        return;
    }
    WORKSPACE(space);
    const int64_t widest = panel_width(e, a, 0);
    const block_reflector room = room_for(e, &space, a.type, a.rows, widest, a.cols - widest);
    for (int64_t j = 0, width = widest, next; width > 0; j += width, width = next) {
        const int64_t cols = a.cols - j - width;
        const bmx_operand v = block_of(a, j, j, a.rows - j, width),
                          taus = rows_of(all_taus, j, width);
        const bmx_operand rest = block_of(a, j, j + width, a.rows - j, cols);
        lapack_call panel = lapack_call_of(BMX_GEQRF, v, NO_OPERAND, taus);
        run_panel(e, geqrf, &panel);
        if (cols == 0)
            return;
        /* Only a last panel may be wider than the first. */
        next = panel_width(e, a, j + width);
        next = next == cols ? next : min(next, widest);
        const int64_t ahead = columns_ahead(e, next);
        const block_reflector h = gather(e, room, v, taus);
        reflect(e, &h, BMX_CONJ_TRANS, cols_of(rest, 0, ahead));
        defer_the_rest(e, ahead);
        reflect(e, &h, BMX_CONJ_TRANS, cols_of(rest, ahead, cols - ahead));
    }
}

/* From the last block of reflectors, each of which makes way for columns of the identity. */
void orgqr(engine *e, lapack_call *call) {
    const bmx_operand a = call->views.operand[BMX_A], taus = call->views.operand[BMX_C];
    const int64_t k = taus.rows, block = min(block_width(e), k);
    fill_block(e, 0, block_of(a, 0, k, k, a.cols - k));
    fill_block(e, 1, block_of(a, k, k, a.rows - k, a.cols - k));
    if (k == 0)
        return;
    WORKSPACE(space);
    const block_reflector room = room_for(e, &space, a.type, a.rows, block, a.cols);
    for (int64_t j = (k - 1) / block * block; j >= 0; j -= block) {
        const int64_t width = min(block, k - j);
        const bmx_operand rest = block_of(a, j, j, a.rows - j, a.cols - j);
        const block_reflector h = gather(e, room, cols_of(rest, 0, width), rows_of(taus, j, width));
        fill_block(e, 0, block_of(a, 0, j, j, width));
        fill_block(e, 1, cols_of(rest, 0, width));
        reflect(e, &h, BMX_NO_TRANS, rest);
    }
}

void ormqr(engine *e, lapack_call *call) {
    const bmx_operand a = call->views.operand[BMX_A], b = call->views.operand[BMX_B];
    const int64_t k = a.cols, block = min(block_width(e), k), count = divide_up(k, block);
    WORKSPACE(space);
    const block_reflector room = room_for(e, &space, a.type, a.rows, block, b.cols);
    for (int64_t step = 0; step < count; step++) {
        const int64_t j = block * (call->trans == BMX_NO_TRANS ? count - 1 - step : step);
        const int64_t width = min(block, k - j);
        const block_reflector h = gather(e, room, block_of(a, j, j, a.rows - j, width),
                                         rows_of(call->views.operand[BMX_C], j, width));
        reflect(e, &h, call->trans, rows_of(b, j, b.rows - j));
    }
}

/* The QR factors of a wide matrix's adjoint lie where LAPACK keeps its LQ factors. It factors a
 * square one as it was before `trans`. */
void gels(engine *e, lapack_call *call) {
    const bmx_operand a = call->views.operand[BMX_A], b = call->views.operand[BMX_B];
    const bool is_tall = a.rows > a.cols || (a.rows == a.cols && call->trans == BMX_NO_TRANS);
    const bmx_operand qr = is_tall ? a : adjoint(a), x = rows_of(b, 0, qr.cols);
    const bmx_operand r = triangle(rows_of(qr, 0, qr.cols), BMX_UPPER, BMX_NON_UNIT);
    const double a_scale = scale_if_extreme(e, call, a);
    const double b_scale = scale_if_extreme(e, call, rows_of(b, 0, a.rows));
    WORKSPACE(w);
    lapack_call by_q = lapack_call_of(BMX_ORMQR, qr, b, borrow(e, &w, a.type, qr.cols, 1));
    run_routine(e, BMX_GEQRF, qr, NO_OPERAND, by_q.views.operand[BMX_C]);
    if (is_tall) {
        by_q.trans = BMX_CONJ_TRANS;
        run_lapack(e, &by_q);
    }
    call->info = run_routine(e, BMX_TRTRS, is_tall ? r : adjoint(r), x, NO_OPERAND);
    if (!is_tall && call->info == 0) {
        fill_block(e, 0, rows_of(b, qr.cols, b.rows - qr.cols));
        run_lapack(e, &by_q);
    }
    unscale_solution(e, b, a.cols, a_scale, b_scale);
}
