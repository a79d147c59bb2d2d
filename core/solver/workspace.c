/* The vectors that a solve needs, and whether there is memory for them. */
#include "solver/workspace.h"

#include "base/memory.h"
#include "mat/storage.h"
#include "native/context.h"
#include "solver/solver.h"
#include "sparse/files.h"

static bool needs_vector(const method *how, bmx_preconditioner preconditioner, int vector) {
    if (vector == DIAGONAL)
        return preconditioner == BMX_PRECONDITION_DIAGONAL;
    return vector == Z ? preconditioner != BMX_PRECONDITION_NONE : vector < how->vectors;
}

static int count_vectors(const method *how, bmx_preconditioner preconditioner) {
    int count = 0;
    for (int at = 0; at < VECTORS; at++)
        count += needs_vector(how, preconditioner, at);
    return count;
}

static bool fits_a_device(bmx_ctx *ctx, double bytes) {
    selection *all = &ctx->selection;
    for (candidate *c = all->candidates; c < all->candidates + all->count; c++) {
        const device *d = candidate_find(all, c) == BMX_OK ? c->device : NULL;
        if (d && !d->info.is_host && !d->info.is_cpu && !d->info.shares_host_memory &&
            bytes <= (double)device_capacity(d))
            return true;
    }
    return false;
}

static bmx_status check_host(int64_t rows, double allocated, double touched) {
    return check_memory((memory_need){allocated, touched}, "a solve of %ld rows", rows);
}

/* The host's copy of a vector that stays on a device is never touched. Looking for a device may
 * load its driver, so that comes only if one would make the difference. */
static bmx_status check_solve_fits(bmx_ctx *ctx, int64_t rows, memory_need vectors, double matrix) {
    const double allocated = matrix + vectors.allocated, touched = matrix + vectors.touched;
    if (check_host(rows, allocated, touched) == BMX_OK)
        return BMX_OK;
    if (ctx && check_host(rows, allocated, matrix) == BMX_OK && fits_a_device(ctx, vectors.touched))
        return BMX_OK;
    return check_host(rows, allocated, touched);
}

/* The pages of a new Mat are not yet among those that the process holds. */
static bool is_untouched(bmx_mat mat) {
    storage *s = storage_find(mat.storage);
    LOCKED(&s->lock);
    return s->is_all_zero;
}

bmx_status make_workspace(solver *s, const method *how, bmx_mat b, bmx_mat x) {
    const bmx_preconditioner preconditioner = s->options.preconditioner;
    const bool copies_b = b.storage == x.storage;
    const double vector = (double)b.rows * b.element_size;
    const double bytes = vector * (count_vectors(how, preconditioner) + copies_b);
    TRY(check_solve_fits(s->ctx, b.rows, (memory_need){bytes, bytes + vector * is_untouched(x)},
                         0));
    for (int at = 0; at < VECTORS; at++)
        if (needs_vector(how, preconditioner, at))
            TRY(bmx_new(b.type, BMX_COL_MAJOR, b.rows, 1, &s->vector[at]));
    TRY(bmx_new(b.type, BMX_COL_MAJOR, SCALARS, 1, &s->scalars));
    for (int at = 0; at < SCALARS; at++)
        s->scalar[at] = bmx_row(s->scalars, at);
    return copies_b ? bmx_new(b.type, BMX_COL_MAJOR, b.rows, 1, &s->own_b) : BMX_OK;
}

void free_workspace(const solver *s) {
    for (int at = 0; at < VECTORS; at++)
        bmx_free(s->vector[at]);
    bmx_free(s->scalars);
    bmx_free(s->own_b);
}

typedef struct {
    bmx_ctx *ctx;
    int vectors;
} planned_solve;

static bmx_status check_header(const market_matrix *promised, const void *data) {
    const planned_solve *plan = data;
    const double bytes = (double)(promised->rows * size_of(promised->type) * plan->vectors);
    return check_solve_fits(plan->ctx, promised->rows, (memory_need){bytes, bytes},
                            csr_bytes(promised, 0));
}

bmx_status bmx_private_load_system(bmx_ctx *ctx, const char *path, bmx_type type, bool is_bicgstab,
                                   bmx_preconditioner preconditioner, bmx_csr **made) {
    const method *how = is_bicgstab ? &stabilized_biconjugate_gradients : &conjugate_gradients;
    const planned_solve plan = {ctx, 2 + count_vectors(how, preconditioner)}; /* with b and x */
    return blame(__func__, load_csr(path, type, 0, &(market_check){check_header, &plan}, made));
}
