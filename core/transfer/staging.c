#include "transfer/staging.h"

#include "base/counters.h"
#include "base/fork.h"

#include <string.h>

/* Each pins at most 32 MiB for the way up and 80 MiB for the way down. */
enum { MAX_STAGINGS = 8 };

static staging stagings[MAX_STAGINGS];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t given_back = PTHREAD_COND_INITIALIZER;
static _Thread_local bool is_holding;

static void forget_in_child(bool is_child) {
    if (!is_child)
        return;
    for (staging *s = stagings; s < stagings + MAX_STAGINGS; s++)
        if (s->device)
            memset(s, 0, sizeof *s);
    count(BMX_PINNED_BYTES, -bmx_count(BMX_PINNED_BYTES));
    pthread_cond_init(&given_back, NULL);
}

/* Best is one that is set up for this device, then a new one, then another device's. */
static staging *best_free(const device *d) {
    staging *best = NULL;
    for (staging *s = stagings; s < stagings + MAX_STAGINGS; s++) {
        if (!s->is_taken && s->device == d)
            return s;
        if (!s->is_taken && (!best || (best->device && !s->device)))
            best = s;
    }
    return best;
}

staging *staging_take(device *d) {
    staging *s;
    on_fork(FORK_STAGING, &lock, NULL, forget_in_child);
    pthread_mutex_lock(&lock);
    while (!(s = best_free(d)))
        pthread_cond_wait(&given_back, &lock);
    const bool changes_device = s->device && s->device != d;
    s->is_taken = is_holding = true;
    s->device = d;
    pthread_mutex_unlock(&lock);
    s->up.is_up = true;
    if (changes_device) {
        ring_clear(&s->up);
        ring_free(&s->up);
        ring_free(&s->down);
        s->up.queue = s->down.queue = NULL;
    }
    return s;
}

void staging_give(staging *s, bmx_status outcome) {
    if (outcome != BMX_OK) {
        ring_clear(&s->up);
        ring_clear(&s->down);
    }
    pthread_mutex_lock(&lock);
    s->is_taken = is_holding = false;
    pthread_mutex_unlock(&lock);
    pthread_cond_signal(&given_back);
}

bool staging_is_held(void) {
    return is_holding;
}

static bmx_status prepare_for(ring *r, queue *q, const move *moves, int count) {
    int64_t bytes = 0, guarded = 0;
    for (const move *m = moves; m < moves + count; m++) {
        const double spread = is_band(&m->device) ? stored_elements(&m->host)
                                                  : (double)m->host.rows * (double)m->host.cols;
        bytes += (int64_t)spread * size_of(m->host.type);
        guarded = m->is_guarded ? bytes : guarded;
    }
    return ring_prepare(r, q, bytes, guarded);
}

static bmx_status carry(ring *r, queue *q, const move *moves, int count) {
    TRY(device_open(q->device));
    TRY(prepare_for(r, q, moves, count));
    double idle_since = 0;
    for (int next = 0;
         next < count || r->has_current || (r->is_up ? r->sent : r->retired) < r->cut;) {
        bool progressed = next < count && !r->has_current;
        if (progressed)
            ring_put(r, &moves[next++]);
        TRY(ring_advance(r, &progressed));
        /* With little to unload, the driver's own wait beats polling. */
        if (!progressed && !r->is_up && r->sent == r->cut && r->arrived == r->cut - 1)
            TRY(queue_finish(q));
        else if (!progressed)
            help_or_pause(&idle_since, !q->device->info.is_cpu);
        else
            idle_since = 0;
    }
    return BMX_OK;
}

bmx_status upload(queue *q, const move *moves, int count) {
    staging *s = staging_take(q->device);
    const bmx_status status = carry(&s->up, q, moves, count);
    staging_give(s, status);
    return status;
}

bmx_status download(queue *q, const move *moves, int move_count) {
    staging *s = staging_take(q->device);
    const bmx_status status = carry(&s->down, q, moves, move_count);
    staging_give(s, status);
    count(BMX_WAITS, 1);
    return status;
}
