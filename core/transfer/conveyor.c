#include "transfer/conveyor.h"

#include "base/counters.h"
#include "base/fork.h"

#include <string.h>

/* Each pins at most 32 MiB for the way up and 80 MiB for the way down. */
enum { CONVEYORS = 8 };

static conveyor conveyors[CONVEYORS];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t given_back = PTHREAD_COND_INITIALIZER;
static _Thread_local bool is_holding;

static void forget_in_child(bool is_child) {
    if (!is_child)
        return;
    for (conveyor *c = conveyors; c < conveyors + CONVEYORS; c++)
        if (c->device)
            memset(c, 0, sizeof *c);
    count(BMX_PINNED_BYTES, -bmx_count(BMX_PINNED_BYTES));
    pthread_cond_init(&given_back, NULL);
}

/* Best is one that is set up for this device, then a new one, then another device's. */
static conveyor *best_free(const device *d) {
    conveyor *best = NULL;
    for (conveyor *c = conveyors; c < conveyors + CONVEYORS; c++) {
        if (!c->is_taken && c->device == d)
            return c;
        if (!c->is_taken && (!best || (best->device && !c->device)))
            best = c;
    }
    return best;
}

conveyor *conveyor_take(device *d) {
    conveyor *c;
    on_fork(FORK_CONVEYORS, &lock, NULL, forget_in_child);
    pthread_mutex_lock(&lock);
    while (!(c = best_free(d)))
        pthread_cond_wait(&given_back, &lock);
    const bool changes_device = c->device && c->device != d;
    c->is_taken = is_holding = true;
    c->device = d;
    pthread_mutex_unlock(&lock);
    c->up.is_up = true;
    if (changes_device) {
        belt_clear(&c->up);
        belt_dismantle(&c->up);
        belt_dismantle(&c->down);
        c->up.lane = c->down.lane = NULL;
    }
    return c;
}

void conveyor_give(conveyor *c, bmx_status outcome) {
    if (outcome != BMX_OK) {
        belt_clear(&c->up);
        belt_clear(&c->down);
    }
    pthread_mutex_lock(&lock);
    c->is_taken = is_holding = false;
    pthread_mutex_unlock(&lock);
    pthread_cond_signal(&given_back);
}

bool conveyor_is_held(void) {
    return is_holding;
}

static bmx_status prepare_for(belt *b, lane *l, const move *moves, int count) {
    int64_t bytes = 0, guarded = 0;
    for (const move *m = moves; m < moves + count; m++) {
        const double spread = is_band(&m->device) ? stored_elements(&m->host)
                                                  : (double)m->host.rows * (double)m->host.cols;
        bytes += (int64_t)spread * size_of(m->host.type);
        guarded = m->is_guarded ? bytes : guarded;
    }
    return belt_prepare(b, l, bytes, guarded);
}

static bmx_status carry(belt *b, lane *l, const move *moves, int count) {
    TRY(device_open(l->device));
    TRY(prepare_for(b, l, moves, count));
    double idle_since = 0;
    for (int next = 0;
         next < count || b->has_current || (b->is_up ? b->sent : b->retired) < b->cut;) {
        bool progressed = next < count && !b->has_current;
        if (progressed)
            belt_put(b, &moves[next++]);
        TRY(belt_turn(b, &progressed));
        /* With little to unload, the driver's own wait beats polling. */
        if (!progressed && !b->is_up && b->sent == b->cut && b->arrived == b->cut - 1)
            TRY(lane_finish(l));
        else if (!progressed)
            help_or_pause(&idle_since, !l->device->info.is_cpu);
        else
            idle_since = 0;
    }
    return BMX_OK;
}

bmx_status upload(lane *l, const move *moves, int count) {
    conveyor *c = conveyor_take(l->device);
    const bmx_status status = carry(&c->up, l, moves, count);
    conveyor_give(c, status);
    return status;
}

bmx_status download(lane *l, const move *moves, int move_count) {
    conveyor *c = conveyor_take(l->device);
    const bmx_status status = carry(&c->down, l, moves, move_count);
    conveyor_give(c, status);
    count(BMX_WAITS, 1);
    return status;
}
