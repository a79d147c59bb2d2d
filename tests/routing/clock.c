#include "clock.h"

#include <math.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <time.h>

enum { MAX_CALLERS = 16 };

typedef struct {
    pthread_t thread;
    sem_t turn;
    double wakes_at; /* infinite once it has ended */
    void (*work)(void);
} caller_state;

static _Atomic double now = 1;
static caller_state callers[MAX_CALLERS];
static int caller_count;
static _Thread_local caller_state *own;

__attribute__((visibility("default"))) int clock_gettime(clockid_t clock, struct timespec *time) {
    (void)clock;
    const double seconds = now;
    *time = (struct timespec){(time_t)seconds, (long)(1e9 * (seconds - floor(seconds)))};
    return 0;
}

double scripted_now(void) {
    return now;
}

static void wake_the_next(void) {
    caller_state *next = callers;
    for (caller_state *c = callers; c < callers + caller_count; c++)
        next = c->wakes_at < next->wakes_at ? c : next;
    if (isfinite(next->wakes_at)) {
        now = next->wakes_at;
        sem_post(&next->turn);
    }
}

void spend(double seconds) {
    if (!own) {
        now = now + seconds;
        return;
    }
    own->wakes_at = now + seconds;
    wake_the_next();
    sem_wait(&own->turn);
}

static void *take_turns(void *state) {
    own = state;
    sem_wait(&own->turn);
    own->work();
    own->wakes_at = INFINITY;
    wake_the_next();
    return NULL;
}

void run_callers(void (*caller)(void), int count) {
    caller_count = count;
    for (caller_state *c = callers; c < callers + count; c++) {
        *c = (caller_state){.wakes_at = now, .work = caller};
        sem_init(&c->turn, 0, 0);
        pthread_create(&c->thread, NULL, take_turns, c);
    }
    wake_the_next();
    for (caller_state *c = callers; c < callers + count; c++)
        pthread_join(c->thread, NULL);
}
