#include "guest/handlers.h"

#include "elf/imports.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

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

static void *guarded_function(const char *name, void *current, void *context) {
    (void)current;
    (void)context;
    return strcmp(name, "sigaction") == 0 ? (void *)guarded_sigaction
           : strcmp(name, "signal") == 0  ? (void *)guarded_signal
           : strcmp(name, "wait4") == 0   ? (void *)guarded_wait4
           : strcmp(name, "waitpid") == 0 ? (void *)guarded_waitpid
                                          : NULL;
}

/* If this fails, restore_handlers still undoes what happens during start-up. */
void keep_from_handlers(const elf_object *object) {
    rebind_imports(object, guarded_function, NULL);
}

void save_handlers(saved_handlers *saved) {
    saved->loads = count_loads();
    for (int number = 1; number < NSIG; number++)
        if (sigaction(number, NULL, &saved->actions[number]) != 0)
            saved->actions[number].sa_handler = SIG_ERR;
}

static void restore_from(const elf_object *object, const saved_handlers *saved) {
    /* Another thread may be in the middle of loading it. This waits for that. */
    void *handle = dlopen(object->path, RTLD_LAZY | RTLD_NOLOAD);
    if (!handle)
        return;
    for (int number = 1; number < NSIG; number++) {
        struct sigaction now;
        if (sigaction(number, NULL, &now) == 0 && object_holds(object, (void *)now.sa_handler) &&
            now.sa_handler != saved->actions[number].sa_handler) {
            sigaction(number, &saved->actions[number], NULL);
            keep_from_handlers(object);
        }
    }
    dlclose(handle);
}

void restore_handlers(const saved_handlers *saved) {
    const object_list all = count_loads() != saved->loads ? list_objects() : (object_list){0};
    for (int at = all.count - 1; at > 0 && (unsigned)(all.count - at) <= all.loads - saved->loads;
         at--)
        restore_from(&all.of[at], saved);
    free(all.of);
}
