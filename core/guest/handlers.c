#include "guest/handlers.h"

#include "elf/imports.h"
#include "guest/background.h"

#include <argz.h>
#include <dlfcn.h>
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
    saved->loads = count_loads();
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

/* PoCL's threads unload kernels and load them again elsewhere, so an object is read only while we
 * hold it open. Opening it also waits for a thread that is in the middle of loading it. */
static void restore_from_path(const char *path, const saved_handlers *saved) {
    void *handle = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
    struct link_map *map;
    elf_object object;
    if (!handle)
        return;
    if (dlinfo(handle, RTLD_DI_LINKMAP, (void *)&map) == 0 && find_object(map->l_ld, &object))
        restore_from(&object, saved);
    dlclose(handle);
}

typedef struct {
    char *text;
    size_t length;
} path_list;

static bool add_path(const elf_object *object, void *context) {
    path_list *list = context;
    return *object->path && argz_add(&list->text, &list->length, object->path) != 0;
}

void restore_handlers(const saved_handlers *saved) {
    path_list all = {NULL, 0};
    if (count_loads() != saved->loads && !visit_objects(add_path, &all)) {
        /* New objects are at the end. */
        const unsigned long long added = count_loads() - saved->loads;
        size_t left = argz_count(all.text, all.length);
        for (const char *path = NULL; (path = argz_next(all.text, all.length, path)); left--)
            if (left <= added)
                restore_from_path(path, saved);
    }
    free(all.text);
}
