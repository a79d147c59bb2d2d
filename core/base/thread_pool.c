#include "base/thread_pool.h"

#include "base/fork.h"
#include "base/numbers.h"
#include "guest/threads.h"

#include <fenv.h>
#include <sched.h>
#include <unistd.h>

/* Waking a thread takes as long as several pieces, so look out for work for a while. */
static const double worker_spin_seconds = 1e-3, caller_spin_seconds = 5e-3;

static struct {
    pthread_mutex_t lock;
    pthread_cond_t has_work;
    pool_job *_Atomic first, *last;
    int64_t sleepers, workers;
} pool = {.lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP, .has_work = PTHREAD_COND_INITIALIZER};

static void relax(void) {
#ifdef __x86_64__
    for (int pause = 0; pause < 4; pause++)
        __builtin_ia32_pause();
#endif
}

/* Spins, since the lock is held only for a few instructions and sleeping on it costs far more. */
static void lock_pool(void) {
    for (int tries = 1; pthread_mutex_trylock(&pool.lock) != 0; tries++)
        tries % 256 ? relax() : (void)sched_yield();
}

static bool do_one_piece(void) {
    if (!pool.first)
        return false;
    lock_pool();
    pool_job *job = pool.first;
    const int64_t piece = job ? job->pieces_taken++ : 0;
    if (job && job->pieces_taken == job->pieces)
        pool.first = job->next;
    pthread_mutex_unlock(&pool.lock);
    if (!job)
        return false;
    const int own = fegetround(), wanted = job->rounding;
    if (wanted != own)
        fesetround(wanted);
    job->work(job->context, piece);
    job->pieces_left--;
    if (wanted != own)
        fesetround(own);
    return true;
}

static void sleep_until_work(void) {
    lock_pool();
    pool.sleepers++;
    while (!pool.first)
        pthread_cond_wait(&pool.has_work, &pool.lock);
    const bool others_sleep = --pool.sleepers > 0;
    pthread_mutex_unlock(&pool.lock);
    /* Each wakes two more, which spares the poster the system calls. */
    for (int woken = 0; others_sleep && woken < 2; woken++)
        pthread_cond_signal(&pool.has_work);
}

static void *serve(void *unused) {
    for (;;) {
        /* Giving way between pieces spares us being stopped in the middle of one, which would
         * hold up the whole transfer. A CPU library's threads spin long after its call. */
        while (do_one_piece())
            sched_yield();
        const double give_up = seconds_now() + worker_spin_seconds;
        while (!pool.first && seconds_now() < give_up)
            sched_yield();
        if (seconds_now() >= give_up)
            sleep_until_work();
    }
    return unused;
}

static void forget_in_child(bool is_child) {
    if (!is_child)
        return;
    pool.first = NULL;
    pool.sleepers = pool.workers = 0;
    pthread_cond_init(&pool.has_work, NULL);
}

/* A thread's stack also holds the program's thread-local variables. */
static void start_workers(int64_t count) {
    for (pthread_t thread; count > 0 && create_thread(&thread, 8 * MIB, serve, NULL) == 0;
         count--) {
        pthread_setname_np(thread, "blasmux-worker");
        pthread_detach(thread);
    }
}

void post_job(pool_job *job, piece_work work, const void *context, int64_t pieces,
              int64_t workers) {
    *job = (pool_job){work, context, fegetround(), pieces, .pieces_left = pieces};
    on_fork(FORK_THREAD_POOL, &pool.lock, NULL, forget_in_child);
    lock_pool();
    if (pool.first)
        pool.last->next = job;
    else
        pool.first = job;
    pool.last = job;
    const int64_t missing = max(0, workers - pool.workers);
    const bool must_wake = pool.sleepers > 0;
    pool.workers += missing;
    pthread_mutex_unlock(&pool.lock);
    start_workers(missing);
    if (must_wake)
        pthread_cond_signal(&pool.has_work);
}

void help_or_pause(double *idle_since, bool may_spin) {
    if (do_one_piece()) {
        *idle_since = 0;
        return;
    }
    const double now = seconds_now();
    if (*idle_since == 0)
        *idle_since = now;
    if (now - *idle_since > (may_spin ? caller_spin_seconds : 2e-4))
        usleep(50);
    else
        sched_yield();
}

void parallel_for(piece_work work, const void *context, int64_t count) {
    pool_job job;
    if (count == 1)
        work(context, 0);
    if (count <= 1)
        return;
    post_job(&job, work, context, count, count - 1);
    for (double idle_since = 0; !job_is_done(&job);)
        help_or_pause(&idle_since, true);
}
