/* The order of a plan's steps. Rows of tiles are counted in the direction in which a triangular
 * call must take them, and both orders here keep to that direction. */
#include "stream/plan.h"

#include <math.h>

/* Many hosts feed the link below its rated speed, and a longer lead costs the others little. */
static const double lead_margin = 1.3;

typedef struct {
    const bmx_call *call;
    plan *plan;
    int rows, cols, terms;
    bool is_backwards;
} grid;

/* The terms of a row of tiles that a band or triangle does not leave empty. */
static void term_range(const grid *g, int i, int *first, int *end) {
    const bmx_operand *a = &g->call->operand[BMX_A];
    const tiling t = g->plan->tiling;
    const int64_t before = is_mirrored(a) ? max(a->kl, a->ku) : a->kl;
    const int64_t after = is_mirrored(a) ? before : a->ku;
    const int64_t first_col = max(0, i * t.m - before);
    const int64_t end_col = min(a->cols, min(a->rows, (i + 1) * t.m) + after);
    *first = first_col < end_col ? (int)(first_col / t.k) : 0;
    *end = first_col < end_col ? (int)divide_up(end_col, t.k) : 0;
}

static void add_step(const grid *g, term which) {
    g->plan->steps[g->plan->step_count++] = (step){.term = which};
}

static void add_term(const grid *g, int row, int j, int turn) {
    const bmx_operand *c = &g->call->operand[BMX_C];
    const int i = g->is_backwards ? g->rows - 1 - row : row;
    const int l = g->is_backwards ? g->terms - 1 - turn : turn;
    int first, end;
    term_range(g, i, &first, &end);
    if (c->structure && i != j && (i > j) == (c->uplo == BMX_UPPER))
        return;
    if (first == end && turn == 0)
        add_step(g, (term){i, j, NO_TERM, .is_first = true, .is_last = true});
    if (l < first || l >= end)
        return;
    const bool opens = l == (g->is_backwards ? end - 1 : first);
    const bool closes = l == (g->is_backwards ? first : end - 1);
    const bool has_mirror = g->call->operation == BMX_OP_RANK_2K && i != j;
    add_step(g, (term){i, j, l, .is_first = opens, .is_last = closes && !has_mirror});
    if (has_mirror)
        add_step(g, (term){i, j, l, .is_last = closes, .is_mirror = true});
}

/* A term of every tile in the block, then the next: each loaded tile is used at once by all. */
static void add_block(const grid *g, int first_row, int end_row, int first_col, int end_col) {
    for (int turn = 0; turn < g->terms; turn++)
        for (int row = first_row; row < end_row; row++)
            for (int j = first_col; j < end_col; j++)
                add_term(g, row, j, turn);
}

/* A new row or column of tiles waits for a strip of A or B. Its first tiles share each upload as it
 * arrives, and the rest end one by one. */
static void add_strip(const grid *g, bool is_row, int at, int length, int spare) {
    int end = (int)max(1, min((length + 1) / 2, spare));
    for (int first = 0; first < length; first = end++)
        if (is_row)
            add_block(g, at, at + 1, first, end);
        else
            add_block(g, first, end, at, at + 1);
}

static int spare_slots(const grid *g, int slots) {
    return (int)max(-1, slots - (int64_t)(g->rows + g->cols) * g->terms - MIN_SLOTS);
}

/* With room for everything. A leading block keeps the device busy while the uploads last. Then
 * the finished corner of C grows by a row or a column, which spreads out the downloads. */
static void grow_corner(const grid *g, int slots, double upload_share) {
    const tiling t = g->plan->tiling;
    const double room = sqrt(slots / (3.0 * g->rows * g->cols));
    const double lead = upload_share < 0.8 ? fmin(fmin(lead_margin * upload_share, 0.8), room) : 0;
    int rows = (int)fmax(1, round(lead * g->rows)), cols = (int)fmax(1, round(lead * g->cols));
    if (rows * cols + MIN_SLOTS > slots)
        rows = cols = 1;
    add_block(g, 0, rows, 0, cols);
    while (rows < g->rows || cols < g->cols) {
        if (cols == g->cols || (rows < g->rows && rows * t.m <= cols * t.n))
            add_strip(g, true, rows++, cols, spare_slots(g, slots));
        else
            add_strip(g, false, cols++, rows, spare_slots(g, slots));
    }
}

/* Out of core: the largest blocks that leave room for the last one to drain, and for two terms. */
static void sweep_blocks(const grid *g, int slots) {
    int side = 1;
    while (2 * (side + 1) * (side + 1) + 4 * (side + 1) <= slots)
        side++;
    for (int col = 0; col < g->cols; col += side)
        for (int row = 0; row < g->rows; row += side)
            add_block(g, row, (int)min(g->rows, row + side), col, (int)min(g->cols, col + side));
}

void order_terms(const bmx_call *call, int slots, double upload_share, plan *p) {
    const bool is_upper = call->operand[BMX_A].uplo == BMX_UPPER;
    grid g = {.call = call, .plan = p};
    g.is_backwards = is_triangular(call) && is_upper == (call->operation == BMX_OP_TRI_SOLVE);
    tile_grid(call, p->tiling, BMX_A, &g.rows, &g.terms);
    tile_grid(call, p->tiling, BMX_C, &g.rows, &g.cols);
    if (spare_slots(&g, slots) >= 0)
        grow_corner(&g, slots, upload_share);
    else
        sweep_blocks(&g, slots);
}
