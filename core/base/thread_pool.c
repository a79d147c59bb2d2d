#include "base/thread_pool.h"

#include "base/fork.h"
#include "base/numbers.h"
#include "guest/caller.h"
#include "guest/threads.h"

#include <blasmux/backend.h>

#include <fenv.h>
#include <linux/futex.h>
#include <sched.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* Waking a thread takes as long as several pieces, so look out for work for a while. */
static const double worker_spin_seconds = 1e-3, caller_spin_seconds = 5e-3;

enum { MAX_WORKERS = 511 };

/* Where parallel_for leaves a worker the piece that has its number. Whoever takes the job out of
 * the mailbox does that piece. */
typedef struct {
    _Alignas(64) pool_job *_Atomic job;
    pool_job *_Atomic in_hand; /* the worker's, from before it takes the job until it is done */
    atomic_bool is_asleep;
} mailbox;

static mailbox mailboxes[MAX_WORKERS];

static struct {
    pthread_mutex_t lock;
    atomic_int wakings; /* the futex that workers sleep on */
    pool_job *_Atomic first, *last;
    _Atomic int64_t workers;
    int64_t asleep, awake;
    bool has_cores; /* the CPU libraries' idle threads do not spin */
} pool = {.lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP};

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

static void take_cores(bool takes) {
    for (const bmx_catalog_entry *entry = bmx_catalog; entry->name && takes != pool.has_cores;
         entry++)
        if (entry->stop_spinning)
            entry->stop_spinning(takes);
    pool.has_cores = takes;
}

static void do_piece(pool_job *job, int64_t piece) {
    const int own = fegetround(), wanted = job->rounding;
    if (wanted != own)
        fesetround(wanted);
    job->work(job->context, piece);
    job->pieces_left--;
    if (wanted != own)
        fesetround(own);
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
    if (job)
        do_piece(job, piece);
    return job;
}

static void do_piece_if_there(mailbox *box, pool_job *job) {
    if (job && box->job == job && atomic_compare_exchange_strong(&box->job, &job, NULL))
        do_piece(job, box - mailboxes + 1);
}

static void do_own_piece(mailbox *own) {
    pool_job *job = own->job;
    if (!job)
        return;
    own->in_hand = job;
    do_piece_if_there(own, job);
    own->in_hand = NULL;
}

/* A condition variable has a lock, which a caller's signal handler could jump away with. */
static void wake(int count) {
    pool.wakings++;
    syscall(SYS_futex, &pool.wakings, FUTEX_WAKE_PRIVATE, count);
}

/* Once woken it spins, even if the work has gone: more is likely to follow. */
static void sleep_until_work(mailbox *own) {
    lock_pool();
    const int wakings = pool.wakings;
    own->is_asleep = true;
    if (!pool.first && !own->job) {
        pool.asleep++;
        take_cores(--pool.awake > 0);
        pthread_mutex_unlock(&pool.lock);
        syscall(SYS_futex, &pool.wakings, FUTEX_WAIT_PRIVATE, wakings, NULL);
        lock_pool();
        pool.asleep--;
        take_cores(++pool.awake > 0);
    }
    own->is_asleep = false;
    const bool wakes_others = pool.first && pool.asleep > 0;
    pthread_mutex_unlock(&pool.lock);
    /* Each wakes two more, which spares the poster the system calls. */
    if (wakes_others)
        wake(2);
}

static void *serve(void *argument) {
    mailbox *own = argument;
    lock_pool();
    pool.awake++;
    take_cores(true);
    pthread_mutex_unlock(&pool.lock);
    for (;;) {
        /* Giving way between pieces spares us being stopped in the middle of one, which would
         * hold up the whole transfer. */
        for (do_own_piece(own); do_one_piece(); do_own_piece(own))
            sched_yield();
        const double give_up = seconds_now() + worker_spin_seconds;
        while (!pool.first && !own->job && seconds_now() < give_up)
            sched_yield();
        if (!pool.first && !own->job && seconds_now() >= give_up)
            sleep_until_work(own);
    }
    return NULL;
}

/* A child has no worker to give them back. */
static void give_cores_back(void) {
    take_cores(false);
}

static void forget_in_child(bool is_child) {
    if (!is_child)
        return;
    for (mailbox *box = mailboxes; box < mailboxes + pool.workers; box++)
        *box = (mailbox){NULL, NULL, false};
    pool.first = NULL;
    pool.workers = pool.asleep = pool.awake = 0;
}

/* A thread's stack also holds the program's thread-local variables. */
static void grow_pool(int64_t workers) {
    on_fork(FORK_THREAD_POOL, &pool.lock, give_cores_back, forget_in_child);
    pthread_t thread;
    for (int64_t number = pool.workers; number < min(workers, MAX_WORKERS); number = pool.workers)
        if (atomic_compare_exchange_strong(&pool.workers, &number, number + 1) &&
            create_thread(&thread, 8 * MIB, serve, &mailboxes[number]) == 0) {
            pthread_setname_np(thread, "blasmux-worker");
            pthread_detach(thread);
        }
}

void post_job(pool_job *job, piece_work work, const void *context, int64_t pieces,
              int64_t workers) {
    *job = (pool_job){work, context, fegetround(), pieces, .pieces_left = pieces};
    grow_pool(workers);
    lock_pool();
    if (pool.first)
        pool.last->next = job;
    else
        pool.first = job;
    pool.last = job;
    const bool must_wake = pool.asleep > 0;
    take_cores(pool.asleep + pool.awake > 0);
    pthread_mutex_unlock(&pool.lock);
    if (must_wake)
        wake(1);
}

/* Unlike usleep, it is no cancellation point. */
static void pause_caller(double *idle_since, bool may_spin) {
    const double now = seconds_now();
    if (*idle_since == 0)
        *idle_since = now;
    if (now - *idle_since > (may_spin ? caller_spin_seconds : 2e-4))
        syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = 50000}, NULL);
    else
        sched_yield();
}

void help_or_pause(double *idle_since, bool may_spin) {
    if (do_one_piece())
        *idle_since = 0;
    else
        pause_caller(idle_since, may_spin);
}

/* For a caller that is cancelled, or whose handler jumps out: the job lies on its stack. */
static void withdraw(void *job) {
    for (mailbox *box = mailboxes; box < mailboxes + pool.workers; box++) {
        atomic_compare_exchange_strong(&box->job, &(pool_job *){job}, NULL);
        while (box->in_hand == job)
            sched_yield();
    }
}

void parallel_for(piece_work work, const void *context, int64_t count) {
    if (count == 1)
        work(context, 0);
    if (count <= 1)
        return;
    pool_job job = {work, context, fegetround(), count, .pieces_left = count};
    const int64_t workers = min(count - 1, MAX_WORKERS);
    bool is_left[MAX_WORKERS], must_wake = false;
    struct _pthread_cleanup_buffer cleanup;
    grow_pool(workers);
    _pthread_cleanup_push(&cleanup, withdraw, &job);
    for (int64_t at = 0; at < workers; at++) {
        is_left[at] = atomic_compare_exchange_strong(&mailboxes[at].job, &(pool_job *){NULL}, &job);
        must_wake |= mailboxes[at].is_asleep;
    }
    if (must_wake)
        wake(MAX_WORKERS);
    do_piece(&job, 0);
    /* A worker that is asleep, busy or without a core holds nobody up. */
    for (int64_t at = 0; at < count - 1; at++)
        if (at < workers && is_left[at])
            do_piece_if_there(&mailboxes[at], &job);
        else
            do_piece(&job, at + 1);
    for (double idle_since = 0; !job_is_done(&job);)
        pause_caller(&idle_since, true);
    _pthread_cleanup_pop(&cleanup, false);
}
