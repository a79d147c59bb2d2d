#include "keep/keep.h"

#include "base/counters.h"
#include "base/settings.h"
#include "keep/watch.h"
#include "routine/lapack.h"

enum { MAX_ARRAYS = 64 };
/* Rewriting a protected array is slow. So after each copy that was not read this often, an array is
 * passed over for four times as many calls as the last time. A good copy takes back only one such
 * setback, since a work array may be read often at one step and rewritten at all the others. */
enum { MIN_REUSES = 4, MAX_SETBACKS = 8 };

/* A matrix of the caller's that we have seen. */
typedef struct array {
    bmx_operand view; /* as from by_columns */
    int64_t last_seen;
    int64_t reads; /* by calls, since it was last known to change */
    int64_t passes, setbacks;
    bool is_promising; /* the latest call may make a copy */

    enum { NO_COPY, FILLING, KEPT } state;
    bool is_result;
    int holders;
    int64_t reuses;
    device *device;
    block *block;    /* while it has holders */
    uint64_t ticket; /* while it has none */
    watch watch;
} array;

static array arrays[MAX_ARRAYS];

/* What is stored, from its first element. Its type is 0 if such an operand is never kept. */
static bmx_operand by_columns(bmx_operand a) {
    a = bare(without_unit_diagonal(runs_by_rows(&a) ? transposed(a) : a));
    a.buffer = host_address(&a, 0, 0);
    a.offset = a.conjugate = 0;
    a.kl = min(a.kl, a.rows - 1);
    a.ku = min(a.ku, a.cols - 1);
    a.col_stride = a.cols == 1 ? a.rows : a.col_stride;
    const bool is_plain = is_floating(a.type) && a.packing == BMX_DENSE && a.row_stride == 1 &&
                          a.col_stride >= a.rows && !is_empty(&a);
    return is_plain && a.rows * a.cols * size_of(a.type) >= the_settings()->min_kept_bytes
               ? a
               : NO_OPERAND;
}

static byte_range bytes_of(const bmx_operand *a) {
    return (byte_range){a->buffer, host_address(a, a->rows, a->cols - 1)};
}

static bool is_same(const bmx_operand *a, const bmx_operand *b) {
    return a->buffer == b->buffer && a->type == b->type && a->rows == b->rows &&
           a->cols == b->cols && a->col_stride == b->col_stride && a->kl == b->kl && a->ku == b->ku;
}

/* If so, gives the place of its first element. */
static bool is_block_of(const bmx_operand *part, const bmx_operand *whole, int64_t *i, int64_t *j) {
    const int64_t bytes = (intptr_t)part->buffer - (intptr_t)whole->buffer,
                  size = size_of(part->type);
    if (part->type != whole->type || bytes < 0 || bytes % size != 0 ||
        (part->cols > 1 && part->col_stride != whole->col_stride))
        return false;
    *i = bytes / size % whole->col_stride;
    *j = bytes / size / whole->col_stride;
    return *i + part->rows <= whole->rows && *j + part->cols <= whole->cols &&
           part->kl + *i - *j <= whole->kl && part->ku + *j - *i <= whole->ku;
}

static array *kept_around(const bmx_operand *view) {
    int64_t i, j;
    for (array *a = arrays; a < arrays + MAX_ARRAYS; a++)
        if (a->state == KEPT && is_block_of(view, &a->view, &i, &j))
            return a;
    return NULL;
}

static array *record_of(const bmx_operand *view) {
    for (array *a = arrays; a < arrays + MAX_ARRAYS; a++)
        if (is_same(view, &a->view))
            return a;
    return NULL;
}

static void set_back(array *a) {
    a->setbacks = min(a->setbacks + 1, MAX_SETBACKS);
    a->passes = INT64_C(1) << 2 * a->setbacks;
    a->is_promising = false;
}

/* Its holders go on with it, and the last of them gives it back. */
static void drop_copy(array *a) {
    if (a->state == KEPT && a->holders == 0)
        pool_give(a->device, pool_reclaim(a->device, a->ticket));
    a->state = NO_COPY;
    end_watch(&a->watch);
}

/* A result's copy cost no upload, so one read pays for it unless the program rewrote the array. */
static void note_change(array *a) {
    if (a->reuses >= MIN_REUSES)
        a->setbacks = max(0, a->setbacks - 1);
    else if (!a->is_result || a->reuses == 0 || was_rewritten(&a->watch))
        set_back(a);
    a->reads = 0;
    drop_copy(a);
}

/* NULL if all are held. */
static array *new_record(const bmx_operand *view) {
    array *oldest = NULL;
    for (array *a = arrays; a < arrays + MAX_ARRAYS; a++)
        if (a->holders == 0 && (!oldest || a->last_seen < oldest->last_seen))
            oldest = a;
    if (oldest) {
        drop_copy(oldest);
        *oldest = (array){.view = *view};
    }
    return oldest;
}

/* A product's operands overlap their transfers with the work, so they must show that they return.
 */
static double note_operand(const bmx_call *call, int slot, const bmx_operand *view) {
    static int64_t clock;
    const bool reads = reads_operand(call, slot), writes = writes_operand(call, slot);
    const bool is_eager = slot == BMX_A && (is_lapack(call) || form_of(call) == FORM_MATVEC);
    const double bytes = reads ? stored_elements(view) * (double)size_of(view->type) : 0;
    array *kept = writes ? NULL : kept_around(view), *a = kept ? kept : record_of(view);
    if (!a && !(a = new_record(view)))
        return 0;
    const int64_t earlier = a->reads;
    a->last_seen = ++clock;
    a->reads = (writes ? 0 : earlier) + reads;
    a->is_promising = a->passes == 0 && (is_eager || earlier > 0);
    a->passes = max(0, a->passes - 1);
    if (!a->is_promising && earlier > 0)
        a->reads = 1;
    return a->state == KEPT  ? bytes
           : a->is_promising ? bytes * (double)earlier / (double)(earlier + 1)
                             : 0;
}

static bool may_keep(const bmx_call *call) {
    return the_settings()->keeps && (is_product(call) || (is_lapack(call) && !is_spectral(call)));
}

double note_operands(const bmx_call *call) {
    double spared = 0;
    for (int slot = BMX_A; slot <= BMX_C && may_keep(call); slot++) {
        const bmx_operand view = by_columns(call->operand[slot]);
        sigset_t signals;
        if (!view.type)
            continue;
        defer_signals(&signals);
        begin_watching();
        pthread_mutex_lock(&keep_lock);
        spared += can_watch() ? note_operand(call, slot, &view) : 0;
        pthread_mutex_unlock(&keep_lock);
        restore_signals(&signals);
    }
    return spared;
}

static void drop_others_in(byte_range bytes, const array *spared) {
    for (array *a = arrays; a < arrays + MAX_ARRAYS; a++)
        if (a != spared && a->state != NO_COPY && ranges_meet(bytes, bytes_of(&a->view)))
            note_change(a);
}

static void drop_changed_in(byte_range mapping) {
    for (array *a = arrays; a < arrays + MAX_ARRAYS; a++)
        if (a->watch.ends && ranges_meet(mapping, a->watch.pages) && have_pages_changed(&a->watch))
            note_change(a);
}

/* A device writes pinned memory unseen. */
static bool start_watching(array *a) {
    const device *d = a->device;
    const byte_range bytes = bytes_of(&a->view);
    if (d->backend->transfers->is_pinned &&
        d->backend->transfers->is_pinned(d->handle, bytes.start, (size_t)(bytes.end - bytes.start)))
        return false;
    drop_others_in(bytes, a);
    return start_watch(&a->watch, bytes, drop_changed_in);
}

static int64_t copy_bytes(const array *a) {
    return pool_rounded(a->view.rows * a->view.cols * size_of(a->view.type));
}

/* Holds the copy that has the view's elements, or gives NULL. */
static array *take_current(const queue *q, const bmx_operand *view, bool writes, int64_t room) {
    array *a = kept_around(view);
    if (!a || (writes && (a->holders > 0 || !is_same(view, &a->view))))
        return NULL;
    if (has_changed(&a->watch, bytes_of(view))) {
        note_change(a);
        return NULL;
    }
    if (a->device != q->device || copy_bytes(a) > room ||
        (a->holders == 0 && !(a->block = pool_reclaim(a->device, a->ticket)))) {
        drop_copy(a);
        return NULL;
    }
    a->holders++;
    a->reuses++;
    if (writes) {
        end_watch(&a->watch);
        a->state = FILLING;
        a->is_result = true;
    }
    return a;
}

/* An input is watched before it is sent, and a result once it is home. */
static array *take_new(queue *q, const bmx_operand *view, bool writes, int64_t room) {
    array *a = record_of(view);
    if (!a || !a->is_promising || a->state != NO_COPY || a->holders > 0)
        return NULL;
    a->is_promising = false;
    a->device = q->device;
    if (copy_bytes(a) > min(room, pool_parking_room(q->device)) ||
        (!writes && !start_watching(a)) || pool_take(q, copy_bytes(a), &a->block) != BMX_OK) {
        end_watch(&a->watch);
        set_back(a);
        return NULL;
    }
    a->state = FILLING;
    a->is_result = writes;
    a->holders = 1;
    a->reuses = 0;
    return a;
}

static bmx_operand view_of_copy(const array *a, bmx_operand operand, const bmx_operand *view) {
    const bool by_rows = runs_by_rows(&operand);
    bmx_operand copy = by_rows ? transposed(operand) : operand;
    int64_t i = 0, j = 0;
    is_block_of(view, &a->view, &i, &j);
    copy.buffer = a->block->buffer;
    copy.col_stride = a->view.rows;
    copy.offset = i + j * copy.col_stride;
    return by_rows ? transposed(copy) : copy;
}

static void hold(queue *q, const bmx_call *call, int slot, const bmx_operand *view, int64_t room,
                 held_copy *held) {
    const bool writes = writes_operand(call, slot);
    array *a = reads_operand(call, slot) ? take_current(q, view, writes, room) : NULL;
    const bool is_current = a;
    /* Its last copy has served its time, which is no setback unless the program paid for it. */
    array *own = writes && !a ? record_of(view) : NULL;
    if (own && was_rewritten(&own->watch))
        note_change(own);
    else if (own)
        drop_copy(own);
    if (writes)
        drop_others_in(bytes_of(view), a);
    if (is_current)
        count_spared((int64_t)stored_elements(view) * size_of(view->type));
    if (a || (a = take_new(q, view, writes, room)))
        *held = (held_copy){a, view_of_copy(a, call->operand[slot], view), is_current};
}

void hold_copies(queue *q, const bmx_call *call, int64_t room, held_copies *held) {
    *held = (held_copies){.bytes = 0};
    for (int slot = BMX_A; slot <= BMX_C && may_keep(call); slot++) {
        const bmx_operand view = by_columns(call->operand[slot]);
        if (!view.type)
            continue;
        LOCKED(&keep_lock);
        hold(q, call, slot, &view, room - held->bytes, &held->of[slot]);
        held->bytes += held->of[slot].array ? copy_bytes(held->of[slot].array) : 0;
    }
}

void release_copies(const held_copies *held, bool is_complete) {
    for (int slot = BMX_A; slot <= BMX_C; slot++) {
        array *a = held->of[slot].array;
        if (!a)
            continue;
        LOCKED(&keep_lock);
        if (a->state == FILLING && is_complete && (!a->is_result || start_watching(a)))
            a->state = KEPT;
        else if (a->state == FILLING)
            note_change(a);
        if (--a->holders == 0 && a->state == KEPT)
            a->ticket = pool_park(a->device, a->block);
        else if (a->holders == 0)
            pool_give(a->device, a->block);
    }
}
