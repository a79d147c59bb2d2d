/* The dense kernel that only the host has. */

enum { HOST_TILE_ROWS = 64, HOST_TILE_COLS = 16 };

FUNCTION bool is_whole(const kernel_arguments *p, const kernel_view *view) {
    return view->kl >= p->rows && view->ku >= p->cols && !view->row_bend && !view->col_bend;
}

/* The flags are constants, so that each case has a loop of its own. */
FUNCTION void assign_tiles(const kernel_arguments *p, const real *a, real *c, factor alpha,
                           factor beta, bool scales, bool adds) {
    const kernel_view from = p->a, to = p->c;
    for (int64_t left = 0; left < p->cols; left += HOST_TILE_COLS)
        for (int64_t top = 0; top < p->rows; top += HOST_TILE_ROWS) {
            const int64_t right = left + HOST_TILE_COLS < p->cols ? left + HOST_TILE_COLS : p->cols;
            const int64_t end = top + HOST_TILE_ROWS < p->rows ? top + HOST_TILE_ROWS : p->rows;
            for (int64_t j = left; j < right; j++)
                for (int64_t i = top; i < end; i++) {
                    const int64_t at = to.offset + i + j * to.col_stride;
                    number x = number_at(a, from.offset + i * from.row_stride + j);
                    x = from.conjugate ? conjugate(x) : x;
                    x = scales ? multiplied(alpha, x) : x;
                    set_number(c, at, adds ? plus(x, multiplied(beta, number_at(c, at))) : x);
                }
        }
}

/* map_tiles for whole matrices, A by rows and C by columns, without its tests of each element.
 * False, with nothing done, for any other call. */
static bool transpose_whole(const kernel_arguments *p, const bmx_operand *operand) {
    const factor alpha = read_factor(operand[BMX_ALPHA].buffer, &p->alpha);
    const factor beta = read_factor(operand[BMX_BETA].buffer, &p->beta);
    const real *a = operand[BMX_A].buffer;
    real *c = operand[BMX_C].buffer;
    if (p->a_structure || p->c_structure || !is_whole(p, &p->a) || !is_whole(p, &p->c) ||
        p->a.col_stride != 1 || p->c.row_stride != 1 || p->c.conjugate)
        return false;
    if (p->operation == OP_COPY)
        assign_tiles(p, a, c, alpha, beta, false, false);
    else if (is_zero(alpha) || alpha.divides || beta.divides)
        return false;
    else if (is_zero(beta))
        assign_tiles(p, a, c, alpha, beta, true, false);
    else
        assign_tiles(p, a, c, alpha, beta, true, true);
    return true;
}
