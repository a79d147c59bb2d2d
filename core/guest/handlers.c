#include "guest/handlers.h"

#include "base/loader.h"
#include "elf/imports.h"
#include "guest/background.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

int __cxa_atexit(void (*function)(void *), void *argument, void *owner);

static _Atomic unsigned long long programs_loads;

/* A new thread inherits its name, and no other mark. */
static const char driver_thread[16] = "blasmux-driver";

void become_driver_thread(void) {
    prctl(PR_SET_NAME, driver_thread);
}

bool is_driver_thread(void) {
    char name[sizeof driver_thread] = "";
    prctl(PR_GET_NAME, name);
    return strcmp(name, driver_thread) == 0;
}

static int guarded_sigaction(int number, const struct sigaction *action, struct sigaction *old) {
    return sigaction(number, is_driver_thread() ? NULL : action, old);
}

static sighandler_t guarded_signal(int number, sighandler_t handler) {
    struct sigaction old;
    if (!is_driver_thread())
        return signal(number, handler);
    return sigaction(number, NULL, &old) == 0 ? old.sa_handler : SIG_ERR;
}

/* PoCL runs the linker, and aborts if it cannot wait for that because the program ignores SIGCHLD
 * or has waited first. A link that failed still shows, by its missing output. */
static pid_t guarded_wait4(pid_t child, int *status, int options, struct rusage *usage) {
    const pid_t ended = wait4(child, status, options, usage);
    if (ended >= 0 || errno != ECHILD || child <= 0 || !is_driver_thread())
        return ended;
    if (status)
        *status = 0;
    if (usage)
        *usage = (struct rusage){.ru_maxrss = 0};
    return child;
}

static pid_t guarded_waitpid(pid_t child, int *status, int options) {
    return guarded_wait4(child, status, options, NULL);
}

/* NVIDIA's driver forks to run a helper. The handlers would wait for the start-up that this is part
 * of, and OpenBLAS's would stop its threads in the middle of the program's call. glibc has
 * _Fork only from 2.34. */
static pid_t guarded_fork(void) {
    return is_driver_thread() ? (pid_t)syscall(SYS_clone, SIGCHLD, NULL, NULL, NULL, NULL) : fork();
}

/* Handlers run last to first, and exit must wait for a driver's start before it takes that down. */
static int guarded_atexit(void (*function)(void *), void *argument, void *owner) {
    const int result = __cxa_atexit(function, argument, owner);
    if (is_driver_thread())
        atexit(stop_background);
    return result;
}

static void *guarded_function(const char *name, void *current, void *context) {
    static const struct {
        const char *name;
        void *function;
    } guards[] = {
        {"sigaction", (void *)guarded_sigaction}, {"signal", (void *)guarded_signal},
        {"wait4", (void *)guarded_wait4},         {"waitpid", (void *)guarded_waitpid},
        {"fork", (void *)guarded_fork},           {"__cxa_atexit", (void *)guarded_atexit}};
    (void)current;
    (void)context;
    for (size_t at = 0; at < sizeof guards / sizeof *guards; at++)
        if (strcmp(name, guards[at].name) == 0)
            return guards[at].function;
    return NULL;
}

/* If this fails, restore_handlers still undoes what happens during start-up. */
void keep_from_handlers(const elf_object *object) {
    rebind_imports(object, guarded_function, NULL);
}

void note_programs_load(void) {
    programs_loads++;
}

void save_handlers(saved_handlers *saved) {
    saved->programs_loads = programs_loads;
    saved->objects = list_objects();
    for (int number = 1; number < NSIG; number++)
        if (sigaction(number, NULL, &saved->actions[number]) != 0)
            saved->actions[number].sa_handler = SIG_ERR;
}

static void restore_from(const elf_object *object, const saved_handlers *saved) {
    for (int number = 1; number < NSIG && programs_loads == saved->programs_loads; number++) {
        struct sigaction now;
        if (sigaction(number, NULL, &now) == 0 && object_holds(object, (void *)now.sa_handler) &&
            now.sa_handler != saved->actions[number].sa_handler) {
            sigaction(number, &saved->actions[number], NULL);
            keep_from_handlers(object);
        }
    }
}

static bool was_loaded(const elf_object *object, const object_list *old) {
    for (int at = 0; at < old->count; at++)
        if (old->of[at].dynamic == object->dynamic)
            return true;
    return false;
}

static void restore_from_new(void *context) {
    const saved_handlers *saved = context;
    const object_list all = list_objects();
    for (int at = 0; at < all.count; at++)
        if (!was_loaded(&all.of[at], &saved->objects))
            restore_from(&all.of[at], saved);
    free(all.of);
}

/* Under the loader's lock, since PoCL's threads unload kernels and load them again elsewhere. */
void restore_handlers(saved_handlers *saved) {
    if (saved->objects.count > 0 && count_loads() != saved->objects.loads)
        with_loader_lock(restore_from_new, saved);
    free(saved->objects.of);
}
