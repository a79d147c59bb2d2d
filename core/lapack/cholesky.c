/* A = L L^H. The transpose of a Hermitian matrix is its conjugate, so the other triangle is the
 * same problem on a transposed view. */
#include "lapack/algorithms.h"
#include "routine/host.h"

#include <math.h>

static bmx_operand in_triangle(bmx_operand a, bmx_uplo uplo) {
    return a.uplo == uplo ? a : transposed(a);
}

/* `a` starts at a diagonal block that has been factored. */
static void update(engine *e, bmx_operand a, int64_t width, int64_t next) {
    const int64_t n = a.rows - width, ahead = columns_ahead(e, next);
    const bmx_operand l = block_of(a, width, 0, n, width), rest = block_of(a, width, width, n, n);
    const bmx_operand first = rows_of(l, 0, ahead), others = rows_of(l, ahead, n - ahead);
    solve_triangle(e, 1, conjugated(cholesky_factor(block_of(a, 0, 0, width, width))),
                   transposed(l));
    add_gram(e, -1, first, 1, block_of(rest, 0, 0, ahead, ahead), BMX_LOWER);
    defer_the_rest(e, ahead);
    multiply(e, -1, others, adjoint(first), 1, block_of(rest, ahead, 0, n - ahead, ahead));
    add_gram(e, -1, others, 1, block_of(rest, ahead, ahead, n - ahead, n - ahead), BMX_LOWER);
}

void potrf(engine *e, lapack_call *call) {
    const bmx_operand a = in_triangle(call->views.operand[BMX_A], BMX_LOWER);
    if (a.cols == 1 && e->where != RESIDENT) {
        const double pivot = creal(element_at(&a, 0, 0));
        call->info = !(pivot > 0);
        set_element(&a, 0, 0, pivot > 0 ? sqrt(pivot) : pivot);
        return;
    }
    for (int64_t j = 0, width = panel_width(e, a, 0), next; width > 0; j += width, width = next) {
        lapack_call panel =
            lapack_call_of(BMX_POTRF, block_of(a, j, j, width, width), NO_OPERAND, NO_OPERAND);
        run_panel(e, potrf, &panel);
        call->info = panel.info ? j + panel.info : 0;
        if (call->info || e->status != BMX_OK)
            return;
        next = panel_width(e, a, j + width);
        update(e, block_of(a, j, j, a.rows - j, a.rows - j), width, next);
    }
}

void potrs(engine *e, lapack_call *call) {
    const bmx_operand l = cholesky_factor(call->views.operand[BMX_A]);
    solve_triangle(e, 1, l, call->views.operand[BMX_B]);
    solve_triangle(e, 1, adjoint(l), call->views.operand[BMX_B]);
}

/* U becomes the upper triangle of U U^H. */
static void lauum(engine *e, lapack_call *call) {
    const bmx_operand u = call->views.operand[BMX_A];
    if (u.cols == 1 && e->where != RESIDENT) {
        const double size = cabs(element_at(&u, 0, 0));
        set_element(&u, 0, 0, size * size);
        return;
    }
    for (int64_t j = 0, width; (width = panel_width(e, u, j)) > 0; j += width) {
        const int64_t end = j + width, rest = u.cols - end;
        const bmx_operand diagonal = block_of(u, j, j, width, width);
        const bmx_operand above = block_of(u, 0, j, j, width),
                          beside = block_of(u, j, end, width, rest);
        lapack_call panel = lapack_call_of(BMX_POTRI, diagonal, NO_OPERAND, NO_OPERAND);
        multiply_by_triangle(e, 1, conjugated(diagonal), transposed(above));
        run_panel(e, lauum, &panel);
        multiply(e, 1, block_of(u, 0, end, j, rest), adjoint(beside), 1, above);
        add_gram(e, 1, beside, 1, diagonal, BMX_UPPER);
    }
}

void potri(engine *e, lapack_call *call) {
    const bmx_operand u =
        triangle(in_triangle(call->views.operand[BMX_A], BMX_UPPER), BMX_UPPER, BMX_NON_UNIT);
    lapack_call product = lapack_call_of(BMX_POTRI, u, NO_OPERAND, NO_OPERAND);
    call->info = run_routine(e, BMX_TRTRI, u, NO_OPERAND, NO_OPERAND);
    if (call->info == 0)
        run_part(e, lauum, &product);
}
