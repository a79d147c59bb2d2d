/* Solving with a triangle and inverting it. */
#include "lapack/algorithms.h"
#include "routine/host.h"

/* The place of the first zero on the diagonal, from 1; or 0. */
static int64_t first_zero(engine *e, bmx_operand t) {
    WORKSPACE(w);
    if (t.diag == BMX_UNIT)
        return 0;
    const bmx_operand copy = borrow_on_host(e, &w, t.type, t.rows, 1);
    fetch(e, diagonal_of(t), copy);
    for (int64_t i = 0; e->status == BMX_OK && i < t.rows; i++)
        if (element_at(&copy, i, 0) == 0)
            return i + 1;
    return 0;
}

void trtrs(engine *e, lapack_call *call) {
    call->info = first_zero(e, call->views.operand[BMX_A]);
    if (call->info == 0)
        solve_triangle(e, 1, call->views.operand[BMX_A], call->views.operand[BMX_B]);
}

/* By solving X U = I, which spares a round trip to the host. */
static void invert_on_device(engine *e, bmx_operand u) {
    WORKSPACE(w);
    const bmx_operand x = borrow(e, &w, u.type, u.rows, u.cols);
    const bmx_operand stored = bare(without_unit_diagonal(u));
    fill_block(e, 1, x);
    solve_triangle(e, 1, transposed(u), x);
    copy_block(e, bare_like(transposed(x), &stored), stored);
}

/* A block column is multiplied by what has been inverted, and solved with what has not. That keeps
 * X U - I small, which getri needs. */
static void invert_upper(engine *e, lapack_call *call) {
    const bmx_operand u = call->views.operand[BMX_A];
    if (u.cols == 1 && e->where != RESIDENT) {
        if (u.diag != BMX_UNIT)
            set_element(&u, 0, 0, 1 / element_at(&u, 0, 0));
        return;
    }
    for (int64_t j = 0, width; (width = panel_width(e, u, j)) > 0; j += width) {
        const bmx_operand diagonal = block_of(u, j, j, width, width);
        const bmx_operand above = block_of(u, 0, j, j, width);
        lapack_call panel = lapack_call_of(BMX_TRTRI, diagonal, NO_OPERAND, NO_OPERAND);
        multiply_by_triangle(e, 1, block_of(u, 0, 0, j, j), above);
        solve_triangle(e, -1, transposed(diagonal), transposed(above));
        if (e->where == RESIDENT)
            invert_on_device(e, diagonal);
        else
            run_part(e, invert_upper, &panel);
    }
}

void trtri(engine *e, lapack_call *call) {
    const bmx_operand t = call->views.operand[BMX_A];
    lapack_call upper =
        lapack_call_of(BMX_TRTRI, t.uplo == BMX_UPPER ? t : transposed(t), NO_OPERAND, NO_OPERAND);
    call->info = first_zero(e, t);
    if (call->info == 0)
        invert_upper(e, &upper);
}
