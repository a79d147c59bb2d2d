/* cuSOLVER multiplies by the reciprocal of a subnormal pivot, and leaves NaN behind one that is not
 * positive. Such trouble shows on the diagonal of the factors. So we keep a copy of the matrix
 * until we have seen that, and give the copy to our own algorithm if need be. */
#include "lapack/vendor.h"

#include "routine/host.h"
#include "transfer/staging.h"

/* Within these limits, neither a square nor a reciprocal loses a digit. */
static bool has_sound_diagonal(engine *e, bmx_operand a) {
    const double limit = is_double(a.type) ? 0x1p450 : 0x1p45;
    WORKSPACE(w);
    const bmx_operand diagonal = borrow_on_host(e, &w, a.type, min(a.rows, a.cols), 1);
    fetch(e, diagonal_of(a), diagonal);
    bool is_sound = e->status == BMX_OK;
    for (int64_t i = 0; is_sound && i < diagonal.rows; i++) {
        const double size = measure_at(BMX_OP_IAMAX, &diagonal, i);
        is_sound = size < limit && size > 1 / limit;
    }
    return is_sound;
}

static void fetch_pivots(engine *e, bmx_operand from, bmx_operand to) {
    WORKSPACE(w);
    const bmx_operand given = borrow_on_host(e, &w, BMX_I64, from.rows, 1);
    if (e->status == BMX_OK)
        e->status = download(e->queue, &(move){.host = given, .device = from}, 1);
    for (int64_t i = 0; e->status == BMX_OK && i < to.rows; i++)
        set_element(&to, i, 0, element_at(&given, i, 0) - 1);
}

bool factor_by_vendor(engine *e, lapack_call *call) {
    const bmx_routine routine = call->views.routine;
    if (!has_vendor(e) || (routine != BMX_GETRF && routine != BMX_POTRF && routine != BMX_GEQRF))
        return false;
    const bmx_operand given = call->views.operand[BMX_A], results = call->views.operand[BMX_C];
    /* The lower triangle is twice as quick, which more than pays for transposing. */
    const bmx_operand a = bare(given.uplo == BMX_UPPER ? transposed(given) : given);
    const bool is_in_place =
        !a.conjugate && a.row_stride == 1 && a.col_stride >= a.rows && a.col_stride <= INT32_MAX;
    const int64_t ld = is_in_place ? a.col_stride : a.rows;
    bmx_factorization problem = {routine, .a = dense_operand(NULL, a.type, a.rows, a.cols, ld)};
    WORKSPACE(matrix);
    WORKSPACE(vector);
    WORKSPACE(work);
    if (!prepare_vendor(e, &problem, &work) || !take_spare(e, &matrix, a.type, a.rows, a.cols) ||
        (results.type && !take_spare(e, &vector, results.type, results.rows, 1)))
        return e->status != BMX_OK;

    const bmx_operand copy = bare_like(matrix.view, &a);
    problem.a = is_in_place ? a : copy;
    problem.vector = vector.view.buffer;
    queue_deferred(e);
    copy_block(e, a, copy);
    if (routine == BMX_POTRF && is_complex(a.type) && e->status == BMX_OK)
        e->status = clear_imaginary_diagonal(e->queue, &problem.a);
    const bool is_good = run_vendor(e, &problem) && has_sound_diagonal(e, problem.a);
    /* Factors that were made in the copy, or the matrix in place of bad ones. */
    if (is_good != is_in_place)
        copy_block(e, copy, a);
    if (is_good && routine == BMX_GETRF)
        fetch_pivots(e, vector.view, results);
    if (is_good && routine == BMX_GEQRF)
        copy_block(e, vector.view, results);
    return is_good || e->status != BMX_OK;
}
