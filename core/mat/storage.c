#include "mat/storage.h"

#include "base/fork.h"

#include <stdlib.h>
#include <string.h>

/* Entries are never unmapped, so a stale handle is always safe to look up. */
enum { SLAB_SIZE = 256, MAX_SLABS = 1 << 16 };

static storage *_Atomic slabs[MAX_SLABS];
static _Atomic uint32_t storage_count;
static storage *free_list;
pthread_mutex_t storages_lock = PTHREAD_MUTEX_INITIALIZER;

static storage *storage_at(uint32_t number) {
    return number < storage_count ? &slabs[number / SLAB_SIZE][number % SLAB_SIZE] : NULL;
}

/* Another thread may have held a storage's lock. The child trusts only the host's copy, which is
 * marked as current only once it is. */
static void release_storage(bool is_child) {
    for (uint32_t number = 0; is_child && number < storage_count; number++)
        pthread_mutex_init(&storage_at(number)->lock, NULL);
}

static storage *unused_entry(void) {
    LOCKED(&storages_lock);
    storage *s = free_list;
    const uint32_t number = storage_count, slab = number / SLAB_SIZE;
    if (s) {
        free_list = s->next_free;
        return s;
    }
    if (slab < MAX_SLABS && !slabs[slab])
        slabs[slab] = calloc(SLAB_SIZE, sizeof *s);
    if (slab == MAX_SLABS || !slabs[slab])
        return NULL;
    s = &slabs[slab][number % SLAB_SIZE];
    s->number = number;
    pthread_mutex_init(&s->lock, NULL);
    storage_count++;
    return s;
}

bmx_status storage_create(bmx_mat *whole, int64_t elements, storage **made) {
    on_fork(FORK_STORAGE, &storages_lock, NULL, release_storage);
    storage *s = *made = unused_entry();
    if (!s)
        return fail(BMX_ERR_OUT_OF_MEMORY, "no room for another Mat");
    whole->storage = (uint64_t)++s->generation << 32 | (s->number + 1);
    LOCKED(&s->lock);
    s->whole = *whole;
    s->elements = elements;
    s->host_is_current = true;
    s->patch.type = 0;
    s->borrower = NULL;
    s->reads = s->replica_count = 0;
    s->handle = whole->storage;
    return BMX_OK;
}

void storage_destroy(storage *s) {
    s->handle = 0;
    LOCKED(&storages_lock);
    s->next_free = free_list;
    free_list = s;
}

storage *storage_find(uint64_t handle) {
    storage *s = storage_at((uint32_t)handle - 1);
    return s && s->handle == handle ? s : NULL;
}

/* In place: building it by value costs a native call a sixth of its time. */
static void fill_view(const bmx_mat *mat, void *buffer, bmx_operand *view) {
    memset(view, 0, sizeof *view);
    view->buffer = buffer;
    view->offset = mat->offset;
    view->rows = mat->rows;
    view->cols = mat->cols;
    view->row_stride = mat->row_stride;
    view->col_stride = mat->col_stride;
    view->kl = view->ku = BMX_WHOLE;
    view->type = mat->type;
    view->conjugate = mat->conjugate;
    view->packing = mat->packing;
    view->batch_count = mat->batch_count > 1 ? mat->batch_count : 0;
    view->batch_stride = mat->batch_count > 1 ? mat->batch_stride : 0;
    if (is_band(view)) {
        view->kl = mat->kl;
        view->ku = mat->ku;
    } else if (mat->packing == BMX_PACKED_BY_COLS) {
        view->col_bend = mat->uplo == BMX_UPPER ? 1 : -1;
    } else if (mat->packing == BMX_PACKED_BY_ROWS) {
        view->row_bend = mat->uplo == BMX_LOWER ? 1 : -1;
    }
    if (mat->structure)
        *view = structured(*view, mat->structure, mat->uplo, mat->diag);
}

bmx_operand view_of(const bmx_mat *mat, void *buffer) {
    bmx_operand view;
    fill_view(mat, buffer, &view);
    return view;
}

bool covers_storage(const storage *s, const bmx_operand *view) {
    return view->packing == BMX_DENSE && view->structure == BMX_GENERAL &&
           view->rows * view->cols * (view->batch_stride ? view->batch_count : 1) ==
               s->whole.rows * s->whole.cols;
}

/* Guards against fields that the caller has changed. */
static bool is_consistent(const bmx_mat *mat, const storage *s) {
    const int64_t limit = INT64_C(1) << 59;
    int64_t span;
    return mat->type == s->whole.type && mat->packing <= BMX_PACKED_BY_ROWS &&
           mat->structure <= BMX_TRIANGULAR && mat->batch_count >= 0 && mat->batch_stride >= 0 &&
           !__builtin_mul_overflow(mat->batch_count, mat->batch_stride, &span) && span < limit &&
           (mat->batch_count == 1 || mat->packing == BMX_DENSE) && mat->rows >= 0 &&
           mat->cols >= 0 && (!mat->structure || mat->rows == mat->cols) && mat->offset >= 0 &&
           mat->offset <= limit &&
           !__builtin_mul_overflow(max(0, mat->rows - 1), mat->row_stride, &span) &&
           span > -limit && span < limit &&
           !__builtin_mul_overflow(max(0, mat->cols - 1), mat->col_stride, &span) &&
           span > -limit && span < limit;
}

static bool lies_within(const bmx_operand *view, const storage *s) {
    int64_t lowest = 0, highest = -1;
    if (!is_empty(view))
        index_range(view, &lowest, &highest);
    return lowest >= 0 && highest < s->elements;
}

/* A stride can carry a member into the padding of a wrapped array. */
static bool avoids_padding(const bmx_operand *view, const storage *s) {
    const bmx_mat *whole = &s->whole;
    const int64_t ld = max(whole->row_stride, whole->col_stride);
    const int64_t run = whole->row_stride == 1 ? whole->rows : whole->cols;
    if (!view->batch_stride || is_empty(view) || s->elements == whole->rows * whole->cols)
        return true;
    for (int corner = 0; corner < 4; corner++) {
        const int64_t first =
            index_of(view, corner & 1 ? view->rows - 1 : 0, corner & 2 ? view->cols - 1 : 0);
        if (first % ld + view->batch_stride % ld * (view->batch_count - 1) >= run)
            return false;
    }
    return true;
}

bmx_status resolve(const bmx_mat *mat, const char *name, storage **found, bmx_operand *view) {
    if (mat->poisoned)
        return explain_poison(mat, name);
    REFUSE_IF(mat->storage == 0, "%s was never made by bmx_new or bmx_wrap", name);
    storage *s = *found = storage_find(mat->storage);
    if (!s)
        return fail(BMX_ERR_STALE, "%s is stale: its storage has been freed", name);
    REFUSE_IF(mat->packing >= BMX_PACKED_BY_COLS && mat->structure == BMX_GENERAL,
              "%s is packed, but not yet symmetric, Hermitian or triangular", name);
    const bool is_valid = is_consistent(mat, s);
    if (is_valid)
        fill_view(mat, s->host, view);
    const bool is_within = is_valid && lies_within(view, s);
    REFUSE_IF(is_valid && view->batch_count && (!is_within || !avoids_padding(view, s)),
              "%s is a batch of %ld with stride %ld, which leaves its %ld x %ld Mat", name,
              mat->batch_count, mat->batch_stride, s->whole.rows, s->whole.cols);
    REFUSE_IF(!is_within, "%s (%ld x %ld at offset %ld) is not a view of its storage", name,
              mat->rows, mat->cols, mat->offset);
    return BMX_OK;
}
