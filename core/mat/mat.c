/* Making and freeing Mats, and the host's access to their elements. */
#include "base/pages.h"
#include "mat/residency.h"
#include "routine/host.h"

#include <stdlib.h>
#include <string.h>

/* So that no product of an index and a size can overflow. */
#define MAX_BYTES (INT64_C(1) << 56)

/* An array in BLAS's terms. Gives its span in elements. */
static bmx_status describe_array(bmx_type type, bmx_layout layout, int64_t rows, int64_t cols,
                                 int64_t ld, bmx_mat *mat, int64_t *elements) {
    REFUSE_IF(type_traits(type)->kind == BMX_NO_TYPE, "type is %d, which is no bmx_type", type);
    REFUSE_IF(layout != BMX_ROW_MAJOR && layout != BMX_COL_MAJOR,
              "layout is %d, not BMX_ROW_MAJOR or BMX_COL_MAJOR", layout);
    REFUSE_IF(rows < 0 || cols < 0, "%s is %ld, which is negative", rows < 0 ? "rows" : "cols",
              (rows < 0 ? rows : cols));
    const bool by_rows = layout == BMX_ROW_MAJOR;
    const int64_t run = by_rows ? cols : rows, runs = by_rows ? rows : cols;
    REFUSE_IF(ld < run, "ld is %ld, less than the %ld elements of a %s", ld, run,
              by_rows ? "row" : "column");
    ld = max(1, ld);
    REFUSE_IF((double)ld * (double)max(1, runs) * (double)size_of(type) > (double)MAX_BYTES,
              "the size of %ld x %ld elements with ld %ld overflows", rows, cols, ld);
    *elements = run && runs ? (runs - 1) * ld + run : 0;
    *mat = (bmx_mat){.rows = rows,
                     .cols = cols,
                     .row_stride = by_rows ? ld : 1,
                     .col_stride = by_rows ? 1 : ld,
                     .batch_count = 1,
                     .type = (uint8_t)type,
                     .element_size = (uint8_t)size_of(type)};
    return BMX_OK;
}

bmx_status make_mat(bmx_type type, bmx_layout layout, int64_t rows, int64_t cols, void *data,
                    int64_t ld, ownership owner, bmx_mat *mat) {
    REFUSE_IF(!mat, "mat is NULL");
    bmx_mat made;
    int64_t elements;
    storage *s;
    *mat = (bmx_mat){0};
    TRY(describe_array(type, layout, rows, cols, ld, &made, &elements));
    REFUSE_IF(owner != OWNED && !data && elements > 0, "data is NULL");
    const bool is_wrapped = owner == WRAPPED || owner == WRAPPED_READ_ONLY;
    void *owned = is_wrapped ? NULL : take_zeros(elements * made.element_size);
    if (!is_wrapped && !owned)
        return fail(BMX_ERR_OUT_OF_MEMORY, "no host memory for %ld x %ld elements", rows, cols);
    const bmx_status status = storage_create(&made, elements, &s);
    if (status != BMX_OK) {
        give_zeros(owned, elements * made.element_size);
        return status;
    }
    s->host = owned ? owned : data;
    s->is_all_zero = owner == OWNED;
    s->is_wrapped = is_wrapped;
    s->is_foreign = false;
    s->freezes = 0;
    s->is_read_only = owner == WRAPPED_READ_ONLY;
    *mat = made;
    return BMX_OK;
}

bmx_status bmx_new(bmx_type type, bmx_layout layout, int64_t rows, int64_t cols, bmx_mat *mat) {
    const int64_t ld = layout == BMX_ROW_MAJOR ? cols : rows;
    return blame(__func__, make_mat(type, layout, rows, cols, NULL, ld, OWNED, mat));
}

bmx_status bmx_wrap(bmx_type type, bmx_layout layout, int64_t rows, int64_t cols, void *data,
                    int64_t ld, bmx_mat *mat) {
    return blame(__func__, make_mat(type, layout, rows, cols, data, ld, WRAPPED, mat));
}

bmx_status bmx_wrap_const(bmx_type type, bmx_layout layout, int64_t rows, int64_t cols,
                          const void *data, int64_t ld, bmx_mat *mat) {
    return blame(__func__,
                 make_mat(type, layout, rows, cols, (void *)data, ld, WRAPPED_READ_ONLY, mat));
}

static bmx_status free_mat(const bmx_mat *mat) {
    storage *s;
    bmx_operand view;
    if (mat->storage == 0 && !mat->poisoned)
        return BMX_OK;
    TRY(resolve(mat, "mat", &s, &view));
    REFUSE_IF(memcmp(mat, &s->whole, sizeof *mat) != 0,
              "mat is a %ld x %ld view, not the Mat that was made", mat->rows, mat->cols);
    pthread_mutex_lock(&s->lock);
    note_outside_work(s, WILL_UPDATE);
    const bmx_status status =
        s->is_wrapped && !s->host_is_current ? bring_to_host(s) : update_foreign(s);
    drop_replicas(s);
    if (!s->is_wrapped)
        give_zeros(s->host, s->elements * s->whole.element_size);
    pthread_mutex_unlock(&s->lock);
    storage_destroy(s);
    return status;
}

bmx_status bmx_free(bmx_mat mat) {
    UNCANCELLABLE;
    return blame(__func__, free_mat(&mat));
}

static bmx_status resolve_dense(const bmx_mat *mat, bool for_writing, storage **s,
                                bmx_operand *view) {
    TRY(resolve(mat, "mat", s, view));
    REFUSE_IF(mat->packing != BMX_DENSE, "mat is band or packed; pass the Mat that holds it");
    REFUSE_IF(mat->batch_count != 1, "mat is a batch; pass the Mat that holds it");
    REFUSE_IF(for_writing && why_read_only(*s), "mat %s", why_read_only(*s));
    return BMX_OK;
}

bmx_status resolve_loan(bmx_mat mat, bmx_access access, storage **found, bmx_operand *view) {
    REFUSE_IF(access < BMX_READ || access > (BMX_READ | BMX_WRITE),
              "access is %d, not BMX_READ or BMX_WRITE", access);
    mat.structure = mat.packing == BMX_DENSE ? BMX_GENERAL : mat.structure;
    return resolve_dense(&mat, access & BMX_WRITE, found, view);
}

static bmx_status lend(bmx_mat mat, bmx_access access, void **data) {
    storage *s;
    bmx_operand view;
    REFUSE_IF(!data, "data is NULL");
    *data = NULL;
    TRY(resolve_loan(mat, access, &s, &view));
    LOCKED(&s->lock);
    note_outside_work(s, access & BMX_WRITE ? WILL_UPDATE : WILL_READ);
    TRY(fetch_view(s, &view, &view));
    if (access & BMX_WRITE)
        note_host_write(s, &view, true);
    *data = is_empty(&view) ? s->host : host_address(&view, 0, 0);
    return BMX_OK;
}

bmx_status bmx_host(bmx_mat mat, bmx_access access, void **data) {
    UNCANCELLABLE;
    return blame(__func__, lend(mat, access, data));
}

static void conjugate_elements(const bmx_operand *a) {
    for (int64_t j = 0; j < a->cols; j++)
        for (int64_t i = 0; i < a->rows; i++)
            set_element(a, i, j, conj(element_at(a, i, j)));
}

static bmx_status write_view(storage *s, const bmx_operand *view, const bmx_operand *from) {
    if (!covers_storage(s, view) || s->is_foreign)
        TRY(s->host_is_current || current_replica(s, NULL) ? pass_on_patch(s) : bring_to_host(s));
    copy_stored(view, from);
    if (view->conjugate)
        conjugate_elements(view);
    note_host_write(s, view, false);
    return update_foreign(s);
}

static bmx_status exchange(const bmx_mat *mat, bmx_layout layout, void *data, int64_t ld,
                           bool writes) {
    UNCANCELLABLE;
    storage *s;
    bmx_operand view;
    bmx_mat shape;
    int64_t elements;
    TRY(resolve_dense(mat, writes, &s, &view));
    TRY(describe_array(mat->type, layout, mat->rows, mat->cols, ld, &shape, &elements));
    REFUSE_IF(mat->structure != BMX_GENERAL,
              "mat is not general; pass the Mat that holds its triangle");
    REFUSE_IF(!data && elements > 0, "data is NULL");
    const bmx_operand array = view_of(&shape, data);
    LOCKED(&s->lock);
    note_outside_work(s, writes ? WILL_UPDATE : WILL_READ);
    TRY(writes ? write_view(s, &view, &array) : fetch_view(s, &view, &array));
    if (!writes && view.conjugate)
        conjugate_elements(&array);
    return BMX_OK;
}

bmx_status bmx_read(bmx_mat mat, bmx_layout layout, void *data, int64_t ld) {
    return blame(__func__, exchange(&mat, layout, data, ld, false));
}

bmx_status bmx_write(bmx_mat mat, bmx_layout layout, const void *data, int64_t ld) {
    return blame(__func__, exchange(&mat, layout, (void *)data, ld, true));
}

static bmx_status poll_mat(const bmx_mat *mat, int *ready) {
    storage *s;
    bmx_operand view;
    bool is_done = true;
    REFUSE_IF(!ready, "ready is NULL");
    *ready = 0;
    TRY(resolve(mat, "mat", &s, &view));
    LOCKED(&s->lock);
    const replica *r = s->host_is_current ? NULL : current_replica(s, NULL);
    if (!s->host_is_current)
        TRY(r ? fence_poll(r->block->use.written, &is_done) : bring_to_host(s));
    *ready = is_done;
    return BMX_OK;
}

bmx_status bmx_poll(bmx_mat mat, int *ready) {
    UNCANCELLABLE;
    return blame(__func__, poll_mat(&mat, ready));
}
