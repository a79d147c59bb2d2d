#include "guest/driver.h"

#include "base/counters.h"
#include "base/error.h"
#include "base/loader.h"
#include "base/numbers.h"
#include "base/ranks.h"
#include "guest/background.h"
#include "guest/caller.h"
#include "guest/descriptors.h"
#include "guest/handlers.h"
#include "guest/threads.h"

#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>

#define DRIVER_STACK (16 * MIB)
#define MIN_STACK (768 * KIB)

typedef struct {
    driver_work work;
    void *context;
    driver_use use;
    bmx_status status;
    traffic moved;
    char message[MESSAGE_SIZE];
} task;

static _Thread_local bool is_task_thread;

__attribute__((noinline)) static bmx_status set_up(const task *t) {
    saved_handlers handlers;
    save_handlers(&handlers);
    const bmx_status status = t->work(t->context);
    restore_handlers(&handlers);
    return status;
}

static bmx_status do_task(const task *t) {
    const unsigned filled = fill_standard_descriptors();
    const bmx_status status = t->use == FIRST_USE ? set_up(t) : t->work(t->context);
    free_standard_descriptors(filled);
    return status;
}

static void *serve_task(void *argument) {
    task *t = argument;
    become_driver_thread();
    is_task_thread = true;
    t->status = do_task(t);
    t->moved = thread_traffic();
    snprintf(t->message, sizeof t->message, "%s", bmx_error());
    return NULL;
}

static bmx_status do_on_thread(task *t) {
    pthread_t thread;
    const int error = create_thread(&thread, DRIVER_STACK, serve_task, t);
    if (error && t->use == ONE_LAUNCH)
        return do_task(t);
    if (error)
        return fail(BMX_ERR_OUT_OF_MEMORY, "no thread can be started for the driver: %s",
                    strerror(error));
    pthread_join(thread, NULL);
    add_thread_traffic(t->moved);
    return t->status == BMX_OK ? BMX_OK : fail(t->status, "%s", t->message);
}

static bmx_status do_somewhere(task *t) {
    /* Inside the loader, another thread would wait for ever for its lock. */
    const bool moves =
        !is_task_thread && (t->use == FIRST_USE || stack_left() < MIN_STACK) && !is_inside_loader();
    return moves ? do_on_thread(t) : do_task(t);
}

static void end_use(void *unused) {
    (void)unused;
    end_driver_use();
}

/* The handler of a fault may jump out of it. */
static bmx_status do_unless_exiting(task *t) {
    struct _pthread_cleanup_buffer cleanup;
    if (!begin_driver_use())
        return refuse_for_exit();
    _pthread_cleanup_push(&cleanup, end_use, NULL);
    const bmx_status status = do_somewhere(t);
    _pthread_cleanup_pop(&cleanup, true);
    return status;
}

__attribute__((noinline)) static bmx_status call_guarded(driver_work work, void *context,
                                                         driver_use use) {
    task t = {work, context, .use = use};
    caller_state caller;
    sigset_t mask;
    suspend_caller(&caller);
    defer_signals(&mask);
    /* Exit is waiting for the caller of a task's thread already. */
    const bmx_status status =
        use == ONE_LAUNCH || is_task_thread ? do_somewhere(&t) : do_unless_exiting(&t);
    restore_signals(&mask);
    resume_caller(&caller);
    return status;
}

bmx_status call_driver(driver_work work, void *context, driver_use use) {
    return use == ONE_LAUNCH && stack_left() >= MIN_STACK ? work(context)
                                                          : call_guarded(work, context, use);
}

static void *wait_for_lock(void *lock) {
    pthread_mutex_lock(lock);
    pthread_mutex_unlock(lock);
    return NULL;
}

/* All of them are alive once the last has started. */
static int start_at_once(int count, pthread_mutex_t *lock) {
    pthread_t thread;
    if (count == 0)
        return pthread_mutex_unlock(lock);
    int error = create_thread(&thread, DRIVER_STACK / 2, wait_for_lock, lock);
    if (error) {
        pthread_mutex_unlock(lock);
        return error;
    }
    error = start_at_once(count - 1, lock);
    pthread_join(thread, NULL);
    return error;
}

static bool is_limited(int resource) {
    struct rlimit limit;
    return getrlimit((unsigned)resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
}

/* A thread for each core, each with a stack and one of malloc's arenas, and a compiler. */
bmx_status check_limits_for_driver(void) {
    const int threads = usable_cores() + 4;
    const size_t bytes = (size_t)(768 + 72 * threads) * MIB;
    if (is_limited(RLIMIT_AS) || is_limited(RLIMIT_DATA)) {
        void *room = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        if (room == MAP_FAILED)
            return fail(BMX_ERR_OUT_OF_MEMORY,
                        "the limit on memory (ulimit -v or -d) leaves less than the %zu MiB that a "
                        "driver may need",
                        bytes >> 20);
        munmap(room, bytes);
    }
    pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    const int error = start_at_once(threads, &lock);
    return error ? fail(BMX_ERR_OUT_OF_MEMORY,
                        "the %d threads that a driver may need cannot start (ulimit -u): %s",
                        threads, strerror(error))
                 : BMX_OK;
}
