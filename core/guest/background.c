#include "guest/background.h"

#include "base/fork.h"
#include "base/loader.h"
#include "base/numbers.h"
#include "binding/scope.h"
#include "guest/descriptors.h"
#include "guest/handlers.h"
#include "guest/threads.h"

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
static atomic_int setups;
static _Thread_local int own_setups;
static _Thread_local bool is_exiting_thread;

static void forget_in_child(bool is_child) {
    if (is_child)
        setups = own_setups;
}

bool begin_setup(void) {
    setups++;
    if (own_setups++ > 0 || !is_exiting || is_exiting_thread)
        return true;
    end_setup();
    return false;
}

void end_setup(void) {
    own_setups--;
    setups--;
}

/* A driver may call exit itself, and a set-up may be waiting for the loader's lock. */
void stop_background(void) {
    is_exiting = is_exiting_thread = true;
    if (setups == own_setups || is_driver_thread() || is_inside_loader())
        return;
    while (setups > own_setups)
        usleep(1000);
}

static void stop_for_main_thread(void *unused) {
    (void)unused;
    stop_background();
}

/* A driver that is starting registers exit handlers, which would run before any that we have. The
 * main thread's own destructors come before them all. For other threads, see guest/handlers.c. */
__attribute__((constructor)) static void watch_main_thread(void) {
    on_fork(FORK_BACKGROUND, &stepping, NULL, forget_in_child);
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
    if (!begin_setup())
        return false;
    become_driver_thread();
    step(context);
    end_setup();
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
