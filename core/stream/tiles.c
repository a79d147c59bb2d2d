/* The geometry of tiles, and the arithmetic on them. */
#include "stream/plan.h"

#include <math.h>

/* A larger tile makes gemm no quicker, and the first upload and the last download longer. */
enum { MAX_TILE_ELEMENTS = 2048 * 2048 };

static int64_t power_of_two_below(double value) {
    return INT64_C(1) << binary_log(max(1, (int64_t)value));
}

/* Enough tiles to overlap the transfers, each large enough to be worth its launch. */
static int64_t tile_elements(const bmx_call *call, int64_t largest_tile) {
    double largest = 0;
    for (int slot = BMX_A; slot <= BMX_C; slot++) {
        const bmx_operand *a = &call->operand[slot];
        largest =
            fmax(largest, is_band(a) ? stored_elements(a) : (double)a->rows * (double)a->cols);
    }
    const double size = (double)size_of(call->type);
    const double wanted = fmin(fmax(largest / 8, 512 * KIB / size), MAX_TILE_ELEMENTS);
    return power_of_two_below(fmin(wanted, (double)largest_tile / size));
}

/* Lengthens a side whose neighbours are short. Its tiles are stored padded. */
static int64_t lengthened(int64_t whole, int64_t elements, int64_t beside, int64_t other_beside) {
    const int64_t widest = max(beside, other_beside);
    return min(whole, power_of_two_below((double)elements / (double)widest));
}

tiling choose_tiling(const bmx_call *call, int64_t largest_tile) {
    const bmx_operand *a = &call->operand[BMX_A], *c = &call->operand[BMX_C];
    const int64_t elements = tile_elements(call, largest_tile);
    int64_t edge = power_of_two_below(sqrt((double)elements));
    if (is_band(a))
        edge = max(edge, power_of_two_below((double)elements / (double)(a->kl + a->ku + 1)));
    tiling t = {min(edge, c->rows), min(edge, c->cols), min(edge, a->cols)};
    if (!a->structure && !is_band(a))
        t.k = lengthened(a->cols, elements, t.m, t.n);
    if (!a->structure && !is_band(a) && !c->structure)
        t.m = lengthened(c->rows, elements, t.k, t.n);
    if (!c->structure && !is_band(a))
        t.n = lengthened(c->cols, elements, t.k, t.m);
    return t;
}

tiling deepened(const bmx_call *call, tiling t, int64_t largest_input, int64_t largest_output) {
    const bmx_operand *a = &call->operand[BMX_A], *c = &call->operand[BMX_C];
    const int64_t size = size_of(call->type);
    if (a->structure || t.m * t.n < MAX_TILE_ELEMENTS)
        return t;
    if (!c->structure && 2 * t.m * t.n * size <= largest_output)
        t.m = min(2 * t.m, c->rows);
    t.k = max(t.k, lengthened(a->cols, largest_input / size, t.m, t.n));
    /* A wider tile outgrows the device's cache, which pays only where the splits are long. */
    if (!c->structure && t.k > 2 * t.m && 2 * t.n <= t.m && 2 * t.m * t.n * size <= largest_output)
        t.n = min(2 * t.n, c->cols);
    return t;
}

static void tile_shape(const bmx_call *call, tiling t, int operand, int64_t *rows, int64_t *cols) {
    const bool is_like_a = operand == BMX_A || (operand == BMX_B && is_rank_update(call));
    *rows = is_like_a || operand == BMX_C ? t.m : t.k;
    *cols = is_like_a ? t.k : t.n;
}

void tile_grid(const bmx_call *call, tiling t, int operand, int *rows, int *cols) {
    int64_t height, width;
    tile_shape(call, t, operand, &height, &width);
    *rows = (int)divide_up(call->operand[operand].rows, height);
    *cols = (int)divide_up(call->operand[operand].cols, width);
}

bmx_operand tile_view(const bmx_call *call, tiling t, tile which) {
    if (which.operand == NO_TILE)
        return (bmx_operand){0};
    const bmx_operand whole = call->operand[which.operand];
    int64_t height, width;
    tile_shape(call, t, which.operand, &height, &width);
    const int64_t row = which.row * height, col = which.col * width;
    return block_of(whole, row, col, min(height, whole.rows - row), min(width, whole.cols - col));
}

int64_t largest_tile_bytes(const bmx_call *call, tiling t) {
    int64_t largest = 1;
    for (int operand = BMX_A; operand <= BMX_C; operand++) {
        int64_t elements = 0;
        if (has_operand(call, operand))
            compacted(tile_view(call, t, (tile){operand, 0, 0}), &elements);
        largest = max(largest, elements);
    }
    return largest * size_of(call->type);
}

double plan_size(const bmx_call *call, tiling t) {
    const bmx_operand *a = &call->operand[BMX_A], *c = &call->operand[BMX_C];
    return (double)divide_up(c->rows, t.m) * (double)divide_up(c->cols, t.n) *
           (double)divide_up(a->cols, t.k) * (call->operation == BMX_OP_RANK_2K ? 2 : 1);
}

static bool is_in_other_triangle(const bmx_call *call, term which) {
    const bmx_operand *a = &call->operand[BMX_A];
    return is_mirrored(a) && which.i != which.l && (which.i > which.l) == (a->uplo == BMX_UPPER);
}

void term_tiles(const bmx_call *call, term which, tile tiles[3]) {
    const int i = which.i, j = which.j, l = which.l;
    const tile none = {NO_TILE, 0, 0};
    tiles[BMX_A] = is_in_other_triangle(call, which) ? (tile){BMX_A, l, i} : (tile){BMX_A, i, l};
    tiles[BMX_C] = (tile){BMX_C, i, j};
    if (l == NO_TERM) {
        tiles[BMX_A] = tiles[BMX_B] = none;
    } else if (is_triangular(call)) {
        tiles[BMX_B] = i == l ? none : (tile){BMX_C, l, j};
    } else if (call->operation == BMX_OP_RANK_K) {
        tiles[BMX_B] = i == j ? none : (tile){BMX_A, j, l};
    } else if (call->operation == BMX_OP_RANK_2K) {
        tiles[BMX_A].operand = which.is_mirror ? BMX_B : BMX_A;
        tiles[BMX_B] = (tile){which.is_mirror ? BMX_A : BMX_B, j, l};
    } else {
        tiles[BMX_B] = (tile){BMX_B, l, j};
    }
}

static void set_triangular_factors(const bmx_call *call, term which, bmx_call *part) {
    const bmx_factor once = which.is_first ? call->alpha : ONE;
    if (call->operation == BMX_OP_TRI_MULTIPLY) {
        part->beta = ONE;
    } else if (which.i == which.l) {
        part->alpha = once;
    } else {
        part->alpha = (bmx_factor){.re = -1, .is_real = true};
        part->beta = once;
    }
}

bmx_call term_call(const bmx_call *call, term which, const bmx_operand tiles[3]) {
    const bmx_structure output = call->operand[BMX_C].structure;
    bmx_call part = *call;
    for (int slot = BMX_A; slot <= BMX_C; slot++)
        part.operand[slot] = tiles[slot];
    if (which.l == NO_TERM)
        return scaling_call(&part);
    if (is_in_other_triangle(call, which))
        part.operand[BMX_A] = reflected(tiles[BMX_A], call->operand[BMX_A].structure);
    if (is_rank_update(call) && which.i != which.j)
        part = product_call(call, tiles[BMX_A], reflected(tiles[BMX_B], output), tiles[BMX_C]);
    else if (is_triangular(call) && which.i != which.l)
        part = product_call(call, tiles[BMX_A], tiles[BMX_B], tiles[BMX_C]);
    if (which.is_mirror && output == BMX_HERMITIAN)
        conjugate_alpha(&part);
    if (is_triangular(call))
        set_triangular_factors(call, which, &part);
    else if (!which.is_first)
        accumulate(&part);
    return part;
}
