#include "guest/background.h"

#include "base/error.h"
#include "base/loader.h"
#include "base/numbers.h"
#include "base/scoped.h"
#include "binding/scope.h"
#include "guest/descriptors.h"
#include "guest/handlers.h"
#include "guest/threads.h"

#include <blasmux/backend.h>

#include <gnu/libc-version.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* glibc's, behind C++'s thread_local destructors. */
int __cxa_thread_atexit_impl(void (*function)(void *), void *argument, void *owner);

static pthread_mutex_t stepping = PTHREAD_MUTEX_INITIALIZER;
static atomic_bool is_exiting;
static atomic_int uses;
static _Thread_local int own_uses;
static _Thread_local bool is_exiting_thread;
static _Atomic double expected_end; /* of the process */

void pause_background(void) {
    pthread_mutex_lock(&stepping);
}

void resume_background(bool is_child) {
    if (is_child)
        uses = own_uses;
    pthread_mutex_unlock(&stepping);
}

bool has_exit_begun(void) {
    return is_exiting;
}

/* It cannot wait for ever, since an exit handler may join the thread. */
bmx_status refuse_for_exit(void) {
    UNCANCELLABLE;
    while (!is_exiting_thread && !own_uses && !is_driver_thread() && seconds_now() < expected_end)
        usleep(1000);
    return fail(BMX_ERR_UNAVAILABLE, "it takes no more calls, since the program is exiting");
}

bool begin_driver_use(void) {
    uses++;
    if (own_uses++ > 0 || !is_exiting || is_exiting_thread)
        return true;
    end_driver_use();
    return false;
}

void end_driver_use(void) {
    own_uses--;
    uses--;
}

/* A driver may call exit itself, and another thread may be waiting for the loader's lock. */
__attribute__((destructor)) void stop_background(void) {
    for (;; usleep(1000)) {
        expected_end = seconds_now() + 1;
        is_exiting = is_exiting_thread = true;
        if (uses == own_uses || is_driver_thread() || is_inside_loader())
            return;
    }
}

static void stop_for_main_thread(void *unused) {
    (void)unused;
    stop_background();
}

/* A driver that is starting registers exit handlers, which would run before any that we have. The
 * main thread's own destructors come before them all. For other threads, see guest/handlers.c. */
__attribute__((constructor)) static void watch_main_thread(void) {
    if (syscall(SYS_gettid) == getpid())
        __cxa_thread_atexit_impl(stop_for_main_thread, NULL, &is_exiting);
}

bool start_in_background(void *(*work)(void *), void *context) {
    pthread_t thread;
    if (is_exiting || create_thread(&thread, 8 * MIB, work, context) != 0)
        return false;
    pthread_detach(thread);
    return true;
}

bool background_step(void (*step)(void *), void *context) {
    LOCKED(&stepping);
    if (!begin_driver_use())
        return false;
    become_driver_thread();
    step(context);
    end_driver_use();
    return true;
}

/* Before glibc 2.36, a fork that waits for a step holds the lock that the driver needs to register
 * its own fork handlers. Stand-ins for closed standard streams would change the numbers that the
 * program's next files get. */
bool may_load_in_background(void) {
    const unsigned closed = fill_standard_descriptors();
    free_standard_descriptors(closed);
    return !closed && strverscmp(gnu_get_libc_version(), "2.36") >= 0 && hears_of_loads();
}
