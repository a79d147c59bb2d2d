#include "base/crowd.h"

#include "base/fork.h"
#include "guest/caller.h"

#include <math.h>
#include <stdatomic.h>

static atomic_int on_devices, on_host;
static atomic_bool has_trial;
static _Thread_local bool is_visiting;

static void forget_in_child(bool is_child) {
    if (!is_child)
        return;
    on_devices = 0;
    on_host = 0;
    has_trial = false;
}

__attribute__((constructor)) static void join_fork(void) {
    on_fork(FORK_CROWD, NULL, NULL, forget_in_child);
}

static atomic_int *count_of(const visit *v) {
    return v->is_host ? &on_host : &on_devices;
}

int crowd_size(void) {
    return on_devices + on_host;
}

bool is_in_crowd(void) {
    return is_visiting;
}

bool claim_trial(void) {
    return !atomic_exchange(&has_trial, true);
}

void drop_trial(void) {
    has_trial = false;
}

static void count_out(void *argument) {
    const visit *v = argument;
    is_visiting = false;
    --*count_of(v);
    if (v->is_trial)
        drop_trial();
}

void crowd_enter(visit *v, bool is_host, bool is_trial) {
    *v = (visit){.is_host = is_host, .is_trial = is_trial};
    v->company = ++*count_of(v);
    _pthread_cleanup_push(&v->cleanup, count_out, v);
    is_visiting = true;
}

double crowd_leave(visit *v) {
    const int company = *count_of(v);
    _pthread_cleanup_pop(&v->cleanup, true);
    return fmax(1, (v->company + company) / 2.0);
}
