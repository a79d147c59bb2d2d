#include "route/router.h"

#include "base/crowd.h"
#include "base/numbers.h"
#include "route/model.h"
#include "route/offers.h"
#include "route/starter.h"

#include <math.h>

/* A device is started once it has missed savings as large as its start-up, in a process that has
 * run this many times as long. One that ends just then has lost about a tenth of its time. */
static const double patience = 10;
/* A call waits for a start-up that it alone repays this many times over. */
static const double repayment = 2;
/* A device that has not been measured at a size is tried if it seems at most this much slower. */
static const double curiosity = 2.5;

static bool is_ready(const offer *o) {
    return o->start_seconds == 0;
}

static double cost_of(const offer *o) {
    return o->seconds + repayment * o->start_seconds;
}

static const offer *cheapest(const offers *all, bool must_be_ready) {
    const offer *best = NULL;
    for (const offer *o = all->of; o < all->of + all->count; o++)
        if ((is_ready(o) || !must_be_ready) && (!best || cost_of(o) < cost_of(best)))
            best = o;
    return best;
}

static bool has_missed_enough(const offer *waiting, const offer *best) {
    _Atomic double *missed = &waiting->candidate->missed_seconds;
    /* Racing threads may lose an addition, which only delays the start. */
    *missed = *missed + (best->seconds - waiting->seconds);
    return *missed >= waiting->start_seconds;
}

/* A device that is worth starting, given the best that is ready; or NULL. */
static const offer *worth_starting(const offers *all, const offer *ready, const char **reason) {
    const offer *best = cheapest(all, false);
    if (!is_ready(best)) {
        *reason = ready ? "fastest, even with its start-up" : "fastest";
        return best;
    }
    for (const offer *o = all->of; o < all->of + all->count; o++) {
        if (is_ready(o) || o->seconds >= best->seconds)
            continue;
        const bool is_young = process_age() < patience * o->start_seconds;
        *reason = is_young ? "the process is too young to start a faster device"
                           : "a faster device is not yet worth starting";
        if (has_missed_enough(o, best) && !is_young) {
            *reason = "earlier calls have paid for its start-up";
            return o;
        }
    }
    return NULL;
}

static bool is_measured(const offer *o) {
    return o->known.samples == TRIAL_CALLS;
}

static bool deserves_trial(const offer *o, const offer *best) {
    return is_ready(o) && !is_measured(o) && is_measured(best) &&
           (o->known.is_stale || o->seconds < curiosity * best->seconds);
}

/* A device that seems faster is on trial too until it has been measured, unless the CPU is
 * hopeless. Trials side by side would slow each other, and lose much at once. */
static const offer *with_trials(const offers *all, const offer *best, choice *chosen) {
    const offer *host = all->host, *tried = NULL;
    for (const offer *o = all->of; o < all->of + all->count && !tried; o++)
        tried = deserves_trial(o, best) ? o : NULL;
    if (host && !is_host_candidate(best->candidate) && !is_measured(best) &&
        host->seconds < HOPELESS_RATIO * best->seconds)
        tried = best;
    if (!tried)
        return best;
    chosen->is_trial = claim_trial();
    chosen->reason = chosen->is_trial ? "a trial, to measure it at this size"
                     : tried == best  ? "another call is trying a device"
                                      : chosen->reason;
    return chosen->is_trial ? tried : tried == best ? host : best;
}

static const char *why_fastest(const offers *all, const offer *best, const workload *load) {
    if (!best || !is_host_candidate(best->candidate))
        return all->count == 1 ? "the only one that works" : "fastest";
    const bmx_speed *speed = &best->candidate->device->info.speed;
    return tie_to_host(load) ? tie_to_host(load)
           : all->count == 1 ? "no GPU can take it; see blasmux info"
           : load->on_arrays && is_memory_bound(speed, load) ? "sending its data would take longer"
           : load->is_crowded                                ? "fastest, with many threads calling"
                                                             : "fastest";
}

/* NULL if the offers are to be gathered again. Only a call that repays a start-up waits for it, and
 * only for as long as it could still gain. A program on Mats has asked for its devices. */
static const offer *pick(selection *s, const workload *load, const offers *all, double *deadline,
                         choice *chosen) {
    const offer *ready = cheapest(all, true);
    chosen->reason = why_fastest(all, ready, load);
    const offer *wanted = worth_starting(all, ready, &chosen->reason);
    const double asked_at = wanted ? seconds_now() : 0;
    if (wanted && !(ready && load->on_arrays && start_device(s, wanted->candidate, load)))
        return wanted;
    if (wanted && cost_of(wanted) < cost_of(ready)) {
        *deadline = fmin(*deadline, asked_at + ready->seconds - wanted->seconds);
        if (wait_for_start(*deadline))
            return NULL;
    }
    if (wanted)
        chosen->reason = "a faster device is starting";
    return load->on_arrays ? with_trials(all, ready, chosen) : ready;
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

/* False if the offers are to be gathered again: once found, a device is judged by its own figures.
 */
static bool make_ready(selection *s, const offer *o, const workload *load) {
    candidate *c = o->candidate;
    if (!c->device) {
        candidate_find(s, c);
        return false;
    }
    if (!is_ready(o))
        c->missed_seconds = 0;
    if (candidate_open(s, c) != BMX_OK)
        return false;
    note_started(c->device, load);
    return true;
}

bmx_status route(selection *s, const workload *load, choice *chosen) {
    offers all;
    for (double deadline = INFINITY; s->count > 1 && (gather_offers(s, load, &all), all.count);) {
        const offer *best = pick(s, load, &all, &deadline, chosen);
        if (best && make_ready(s, best, load)) {
            chosen->device = best->candidate->device;
            for (const offer *o = all.of; load->on_arrays && o < all.of + all.count; o++)
                if (o != best && is_ready(o))
                    pass_over(o->candidate->device, load, o->seconds / best->seconds);
            return BMX_OK;
        }
        if (chosen->is_trial)
            drop_trial();
        chosen->is_trial = false;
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
    *chosen = (choice){c->device, reason, false};
    return BMX_OK;
}

void route_learn(const device *d, const workload *load, double seconds) {
    remember(d, load, seconds / round_trip_seconds(&d->info.speed, load));
}
