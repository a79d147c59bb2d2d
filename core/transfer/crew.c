#include "transfer/crew.h"

#include "base/fork.h"
#include "base/ranks.h"
#include "guest/threads.h"
#include "routine/host.h"
#include "transfer/stream_copy.h"

#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

/* More threads than this only compete for the memory bus. */
enum { MOST_WORKERS = 14, PIECE_BYTES = 128 * 1024, HUGE_PAGE = 2 << 20, FEWEST_HUGE_PAGES = 8 };

/* Waking a thread takes as long as copying several pieces, so look out for work for a while. */
static const double worker_spin_seconds = 1e-3, caller_spin_seconds = 5e-3;

static struct {
    pthread_mutex_t lock;
    pthread_cond_t has_work;
    copy_job *_Atomic first, *last;
    int sleepers;
    bool is_hired;
} crew = {.lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP, .has_work = PTHREAD_COND_INITIALIZER};

static void relax(void) {
#ifdef __x86_64__
    for (int pause = 0; pause < 4; pause++)
        __builtin_ia32_pause();
#endif
}

/* Spins, since the lock is held only for a few instructions and sleeping on it costs far more. */
static void lock_crew(void) {
    for (int tries = 1; pthread_mutex_trylock(&crew.lock) != 0; tries++)
        tries % 256 ? relax() : (void)sched_yield();
}

static void copy_piece(const copy_job *job, int piece) {
    const bmx_operand *from = &job->from;
    const bool cuts_columns = from->cols >= job->pieces;
    const int64_t length = cuts_columns ? from->cols : from->rows;
    const int64_t start = length * piece / job->pieces;
    const int64_t size = length * (piece + 1) / job->pieces - start;
    const int64_t row = cuts_columns ? 0 : start, rows = cuts_columns ? from->rows : size;
    const int64_t col = cuts_columns ? start : 0, cols = cuts_columns ? size : from->cols;
    const bmx_operand target = block_of(job->to, row, col, rows, cols);
    const bmx_operand source = block_of(*from, row, col, rows, cols);
    stream_copy(&target, &source);
}

static char *page_of(const copy_job *job, int piece) {
    return (char *)job->from.buffer + (int64_t)piece * HUGE_PAGE;
}

static bool do_one_piece(void) {
    if (!crew.first)
        return false;
    lock_crew();
    copy_job *job = crew.first;
    const int piece = job ? job->pieces_taken++ : 0;
    if (job && job->pieces_taken == job->pieces)
        crew.first = job->next;
    pthread_mutex_unlock(&crew.lock);
    if (job) {
        if (job->from.type)
            copy_piece(job, piece);
        else
            madvise(page_of(job, piece), HUGE_PAGE, MADV_POPULATE_WRITE);
        job->pieces_left--;
    }
    return job != NULL;
}

static void sleep_until_work(void) {
    lock_crew();
    crew.sleepers++;
    while (!crew.first)
        pthread_cond_wait(&crew.has_work, &crew.lock);
    const bool others_sleep = --crew.sleepers > 0;
    pthread_mutex_unlock(&crew.lock);
    /* Each wakes two more, which spares the poster the system calls. */
    for (int woken = 0; others_sleep && woken < 2; woken++)
        pthread_cond_signal(&crew.has_work);
}

static void *work(void *unused) {
    for (;;) {
        /* Giving way between pieces spares us being stopped in the middle of one, which would
         * hold up the whole belt. A CPU library's threads spin long after its call. */
        while (do_one_piece())
            sched_yield();
        const double give_up = seconds_now() + worker_spin_seconds;
        while (!crew.first && seconds_now() < give_up)
            sched_yield();
        if (seconds_now() >= give_up)
            sleep_until_work();
    }
    return unused;
}

static void release_crew(bool is_child) {
    if (is_child) {
        crew.first = NULL;
        crew.sleepers = 0;
        crew.is_hired = false;
        pthread_cond_init(&crew.has_work, NULL);
    }
    pthread_mutex_unlock(&crew.lock);
}

/* If none starts, callers do all the copying. */
static void hire(void) {
    const int cores = usable_cores();
    for (int64_t left = least(cores - 1 - cores / 12, MOST_WORKERS); left > 0; left--)
        if (!start_thread("blasmux-copy", work))
            break;
}

static void queue_job(copy_job *job) {
    job->pieces_left = job->pieces;
    job->pieces_taken = 0;
    job->next = NULL;
    on_fork(FORK_CREW, lock_crew, release_crew);
    lock_crew();
    if (crew.first)
        crew.last->next = job;
    else
        crew.first = job;
    crew.last = job;
    const bool must_hire = !crew.is_hired, must_wake = crew.sleepers > 0;
    crew.is_hired = true;
    pthread_mutex_unlock(&crew.lock);
    if (must_hire)
        hire();
    if (must_wake)
        pthread_cond_signal(&crew.has_work);
}

void crew_post(copy_job *job) {
    const double bytes = stored_elements(&job->from) * (double)size_of(job->from.type);
    job->pieces = (int)lround(bytes / PIECE_BYTES);
    if (job->pieces > 0)
        queue_job(job);
    else
        copy_stored(&job->to, &job->from);
}

void crew_post_paging(copy_job *job) {
    const bmx_operand *c = &job->to;
    int64_t lowest, highest;
    unsigned char is_resident = 1;
    index_range(c, &lowest, &highest);
    job->pieces = (int)((highest - lowest) * size_of(c->type) / HUGE_PAGE) - 1;
    job->from.type = 0;
    /* Pages that are mostly padding are not ours to ask for. */
    if (job->pieces < FEWEST_HUGE_PAGES || stored_elements(c) < 0.9 * (double)(highest - lowest))
        return;
    char *start = (char *)c->buffer + lowest * size_of(c->type);
    job->from.buffer = start + (HUGE_PAGE - (uintptr_t)start % HUGE_PAGE);
    if (mincore(page_of(job, job->pieces / 2), 1, &is_resident) == 0 && !(is_resident & 1))
        queue_job(job);
}

void crew_help(double *idle_since, bool may_spin) {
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
