#include "route/router.h"

#include "device/plugins.h"
#include "route/history.h"

#include <math.h>

/* A device is started once it has missed savings of this many times its start-up cost, so a
 * program that ends just then has lost at most a third. */
static const double patience = 3;
/* A device that has not been measured at a size is tried if it seems at most this much slower. */
static const double curiosity = 2.5;
/* A near tie goes to the CPU: moving to and fro empties its caches, and sets two pools of threads
 * against each other. */
static const double handicap = 1.1;
/* Bytes per second, for bringing a Mat home from whichever device has it. */
static const double typical_link = 25e9;
static const double launch_seconds = 5e-6, wait_seconds = 2e-5;

static double arithmetic_seconds(const bmx_speed *speed, const workload *load) {
    return fmax(load->flops / speed->flops[is_double(BMX_TYPE_OF(load->variant))],
                (load->read + load->written) / speed->memory);
}

static double round_trip_seconds(const bmx_speed *speed, const workload *load) {
    const double work = arithmetic_seconds(speed, load);
    if (speed->link == 0)
        return speed->latency + work;
    const double up = load->read / speed->link, down = load->written / speed->link;
    /* The three overlap, but not fully. */
    return speed->latency + 0.75 * fmax(work, fmax(up, down)) + 0.25 * (work + up + down);
}

static double resident_seconds(const bmx_speed *speed, const workload *load, double missing) {
    const bool is_host = speed->link == 0;
    const double link = is_host ? typical_link : speed->link;
    return arithmetic_seconds(speed, load) + (is_host ? 0 : launch_seconds) +
           (missing > 0 ? wait_seconds + missing / link : 0);
}

typedef struct {
    candidate *candidate;
    double seconds, start_seconds;
    experience known;
} offer;

static offer offer_of(candidate *c, const workload *load) {
    const residence *mats = load->mats;
    const device *d = c->device;
    const bmx_speed *speed = d ? &d->info.speed : &c->entry->hoped_for;
    const experience known = d && !mats ? recall(d, load) : (experience){.slowdown = 1};
    offer o = {.candidate = c, .known = known};
    o.seconds = mats ? resident_seconds(speed, load, mats->missing_bytes(mats->context, d))
                     : round_trip_seconds(speed, load) * known.slowdown;
    if (!mats && !is_host_candidate(c))
        o.seconds *= handicap;
    if (!d || !d->is_open)
        o.start_seconds += speed->start;
    if (!d || !d->has_run[load->variant])
        o.start_seconds += speed->first_use;
    return o;
}

/* Some are cheap to find, and of other people's plugins we know nothing until we look. */
static void find_if_cheap(const selection *s, candidate *c) {
    if (c->status == BMX_OK &&
        (c->device || is_host_candidate(c) || !c->entry || plugin_is_loaded(c->backend)))
        candidate_find(s, c);
}

static bmx_status look_for_gpu(void *entry) {
    return ((const bmx_catalog_entry *)entry)->may_have_gpu() ? BMX_OK : BMX_ERR_UNAVAILABLE;
}

/* Under "auto", a backend is not even loaded unless there is a GPU for it. */
static bool lacks_gpu(const candidate *c) {
    enum { UNKNOWN, PRESENT, ABSENT };
    static atomic_int states[BMX_MAX_CATALOG_ENTRIES];
    if (c->device || c->is_named || !c->entry->may_have_gpu)
        return false;
    atomic_int *state = &states[c->entry - bmx_catalog];
    if (*state == UNKNOWN)
        *state =
            call_driver(look_for_gpu, (void *)c->entry, ONE_LAUNCH) == BMX_OK ? PRESENT : ABSENT;
    return *state == ABSENT;
}

/* The CPU's own library beats the same CPU behind another driver. */
static bool repeats_host(const candidate *c) {
    const device *d = c->device;
    return d && d->info.is_cpu && !d->info.is_host;
}

static bool is_usable(const candidate *c, const workload *load) {
    const device *d = c->device;
    return c->status == BMX_OK && (!d || (!d->lost_because && device_supports(d, load) == BMX_OK));
}

static int gather_offers(selection *s, const workload *load, offer *offers) {
    int count = 0;
    bool has_host = false;
    for (candidate *c = s->candidates; c < s->candidates + s->count; c++) {
        find_if_cheap(s, c);
        has_host |= is_host_candidate(c) && is_usable(c, load);
    }
    const bool needs_host = has_host && load->needs_host;
    for (candidate *c = s->candidates; c < s->candidates + s->count; c++)
        if ((needs_host ? is_host_candidate(c)
                        : !(has_host && (repeats_host(c) || lacks_gpu(c)))) &&
            is_usable(c, load))
            offers[count++] = offer_of(c, load);
    return count;
}

static double total_seconds(const offer *o) {
    return o->seconds + o->start_seconds;
}

static bool has_waited_enough(const offer *waiting, const offer *best) {
    _Atomic double *missed = &waiting->candidate->missed_seconds;
    /* Racing threads may lose an addition, which only delays the start. */
    *missed = *missed + (best->seconds - waiting->seconds);
    return *missed >= patience * waiting->start_seconds;
}

static bool deserves_trial(const offer *o, const offer *best) {
    return o->start_seconds == 0 && o->known.samples < TRIAL_CALLS &&
           best->known.samples == TRIAL_CALLS &&
           o->seconds < (o->known.is_stale ? HOPELESS_RATIO : curiosity) * best->seconds;
}

static const offer *pick(const offer *offers, int count, const char **reason) {
    const offer *best = offers;
    for (const offer *o = offers; o < offers + count; o++)
        best = total_seconds(o) < total_seconds(best) ? o : best;
    *reason = count == 1                ? "the only one that works"
              : best->start_seconds > 0 ? "fastest, even with its start-up"
                                        : "fastest";
    for (const offer *o = offers; o < offers + count; o++) {
        if (o->start_seconds > 0 && o->seconds < best->seconds) {
            *reason = "a faster device is not yet worth starting";
            if (has_waited_enough(o, best)) {
                *reason = "earlier calls have paid for its start-up";
                return o;
            }
        } else if (deserves_trial(o, best)) {
            *reason = "a trial, to measure it at this size";
            return o;
        }
    }
    return best;
}

static void note_started(device *d, const workload *load) {
    atomic_bool *has_run = &d->has_run[load->variant];
    if (!*has_run)
        *has_run = true;
}

static bmx_status take_the_only(selection *s, const workload *load, choice *chosen) {
    TRY(selection_open_any(s, &chosen->device));
    chosen->reason = "named";
    note_started(chosen->device, load);
    return device_supports(chosen->device, load);
}

bmx_status route(selection *s, const workload *load, choice *chosen) {
    offer offers[MAX_CANDIDATES];
    for (int count; s->count > 1 && (count = gather_offers(s, load, offers)) > 0;) {
        const offer *best = pick(offers, count, &chosen->reason);
        candidate *c = best->candidate;
        /* Once found, a device is judged again by its own figures. */
        if (!c->device) {
            candidate_find(s, c);
        } else if (candidate_open(s, c) == BMX_OK) {
            chosen->device = c->device;
            note_started(c->device, load);
            if (best->start_seconds > 0)
                c->missed_seconds = 0;
            for (const offer *o = offers; !load->mats && o < offers + count; o++)
                if (o != best && o->candidate->device && o->start_seconds == 0)
                    pass_over(o->candidate->device, load, o->seconds / best->seconds);
            return BMX_OK;
        }
    }
    return take_the_only(s, load, chosen);
}

bmx_status route_to_host(selection *s, const char *reason, choice *chosen) {
    candidate *c = s->candidates;
    while (c < s->candidates + s->count &&
           !(is_host_candidate(c) && candidate_open(s, c) == BMX_OK))
        c++;
    c = c < s->candidates + s->count ? c : &s->default_host;
    TRY(candidate_open(s, c));
    *chosen = (choice){c->device, reason};
    return BMX_OK;
}

void route_learn(const device *d, const workload *load, double seconds) {
    remember(d, load, seconds / round_trip_seconds(&d->info.speed, load));
}
