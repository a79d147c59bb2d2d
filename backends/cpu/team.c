#include "cpu/team.h"

#include "cpu/threads.h"

#include <fenv.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>

/* A solver's next product usually comes sooner than a sleeping thread wakes. */
enum { YIELDS_BEFORE_SLEEP = 1000 };

typedef struct {
    pthread_mutex_t lock; /* of `sleepers` and `hired` */
    pthread_cond_t has_work;
    int sleepers, hired;
    atomic_bool is_taken;
    void (*work)(const void *context, int64_t number);
    const void *context;
    int rounding;
    _Atomic int64_t unstarted, unfinished;
} crew;

#define IDLE_TEAM                                                                                  \
    { .lock = PTHREAD_MUTEX_INITIALIZER, .has_work = PTHREAD_COND_INITIALIZER }

static crew team = IDLE_TEAM;

int team_size(void) {
    const int cores = host.usable_cores();
    const char *limit = getenv("OMP_NUM_THREADS");
    const long wanted = limit ? strtol(limit, NULL, 10) : 0;
    return wanted > 0 && wanted < cores ? (int)wanted : cores;
}

static bool do_one(void) {
    int64_t left = team.unstarted;
    while (left > 0 && !atomic_compare_exchange_weak(&team.unstarted, &left, left - 1))
        continue;
    if (left > 0) {
        if (fegetround() != team.rounding)
            fesetround(team.rounding);
        team.work(team.context, left - 1);
        team.unfinished--;
    }
    return left > 0;
}

static void *serve(void *unused) {
    for (int idle = 0;; idle = do_one() ? 0 : idle + 1) {
        if (idle > 0 && idle < YIELDS_BEFORE_SLEEP)
            sched_yield();
        if (idle < YIELDS_BEFORE_SLEEP)
            continue;
        pthread_mutex_lock(&team.lock);
        team.sleepers++;
        while (team.unstarted == 0)
            pthread_cond_wait(&team.has_work, &team.lock);
        team.sleepers--;
        pthread_mutex_unlock(&team.lock);
        idle = 0;
    }
    return unused;
}

static void forget_team(void) {
    team = (crew)IDLE_TEAM;
}

static void watch_for_forks(void) {
    pthread_atfork(NULL, NULL, forget_team);
}

void team_run(void (*work)(const void *context, int64_t number), const void *context,
              int64_t count) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_for_forks);
    if (count == 1 || atomic_exchange(&team.is_taken, true)) {
        for (int64_t number = 0; number < count; number++)
            work(context, number);
        return;
    }
    team.work = work;
    team.context = context;
    team.rounding = fegetround();
    team.unfinished = count;
    team.unstarted = count;
    pthread_mutex_lock(&team.lock);
    while (team.hired < count - 1 && host.start_thread("blasmux-sparse", serve))
        team.hired++;
    if (team.sleepers > 0)
        pthread_cond_broadcast(&team.has_work);
    pthread_mutex_unlock(&team.lock);
    while (team.unfinished > 0)
        if (!do_one())
            sched_yield();
    team.is_taken = false;
}
