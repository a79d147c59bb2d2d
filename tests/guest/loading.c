/* loading SCENE: calls beside dlopen, dlclose, fork and exit. The folder has first.so and
 * second.so, which are copies of module.c, and broken.so, which cannot be loaded. */
#include "faulty/faulty.h"
#include "module.h"

#include <dlfcn.h>
#include <fenv.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

module_event on_relocation, on_load, on_unload;

static sem_t has_begun;
static bool delays_device, delays_step;
static faulty_step delayed_step;

/* Gives the thread that waits for this the time to run into us. */
static void let_other_thread_in(void) {
    sem_post(&has_begun);
    usleep(300000);
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's are reserved */
void *dlopen(const char *path, int mode) {
    void *(*const load)(const char *, int) = dlsym(RTLD_NEXT, "dlopen");
    if (delays_device && path && strstr(path, "faulty.so")) {
        delays_device = false;
        let_other_thread_in();
        puts("the device goes on");
    }
    return load(path, mode);
}

void on_faulty_step(faulty_step step) {
    if (step != delayed_step || !delays_step)
        return;
    delays_step = false;
    let_other_thread_in();
    /* As drivers do. */
    dlopen("libanl.so.1", RTLD_NOW);
    puts("the device goes on");
}

static const module *open_module(const char *path) {
    void *handle = dlopen(path, RTLD_NOW);
    if (!handle)
        abort();
    return dlsym(handle, "functions");
}

static void fail_to_open(void) {
    for (int attempt = 0; attempt < 10; attempt++)
        if (dlopen("./broken.so", RTLD_NOW))
            abort();
}

static pthread_t start_and_meet(void *(*work)(void *), const void *argument) {
    pthread_t thread;
    if (pthread_create(&thread, NULL, work, (void *)argument) != 0)
        abort();
    sem_wait(&has_begun);
    return thread;
}

static void *open_on_thread(void *path) {
    return (void *)open_module(path);
}

static void *multiply_on_thread(void *self) {
    ((const module *)self)->multiply();
    return NULL;
}

static void multiply(const module *self) {
    self->multiply();
}

static void multiply_late(const module *self) {
    let_other_thread_in();
    self->multiply();
}

static void multiply_beside(const module *first, module_event *event) {
    *event = multiply_late;
    const pthread_t thread = start_and_meet(open_on_thread, "./second.so");
    first->multiply();
    pthread_join(thread, NULL);
}

static void first_call_beside_a_constructor(void) {
    multiply_beside(open_module("./first.so"), &on_load);
}

/* Such a call opens the CPU's backend and no other. */
static const module *open_on_the_cpu(void) {
    const module *first = open_module("./first.so");
    fesetround(FE_UPWARD);
    first->multiply();
    fesetround(FE_TONEAREST);
    return first;
}

static void start_beside_a_constructor(void) {
    multiply_beside(open_on_the_cpu(), &on_load);
}

static void pause_relocation(const module *self) {
    (void)self;
    let_other_thread_in();
}

static void call_beside_a_relocation(void) {
    const module *first = open_module("./first.so");
    /* Unlike a product, this begins no watch. */
    first->use_variable();
    on_relocation = pause_relocation;
    const pthread_t thread = start_and_meet(open_on_thread, "./second.so");
    first->multiply();
    pthread_join(thread, NULL);
}

static void fork_and_wait(void) {
    if (fork() == 0)
        _exit(EXIT_SUCCESS);
    wait(NULL);
}

static void first_call_in_dlclose(void) {
    on_unload = multiply;
    dlclose(dlopen("./first.so", RTLD_NOW));
    fork_and_wait();
    on_unload = NULL;
    open_module("./second.so")->multiply();
}

static void closed_global_lapack(void) {
    /* First, or OpenBLAS's own imports would keep that LAPACK loaded. */
    open_module("./second.so");
    void *lapack = dlopen("liblapack.so.3", RTLD_NOW | RTLD_GLOBAL);
    const module *first = open_module("./first.so");
    dlclose(lapack);
    first->solve();
}

static void variable_after_a_failed_load(void) {
    const module *first = open_module("./first.so");
    first->change_variable();
    fail_to_open();
    open_module("./second.so")->use_variable();
    first->use_variable();
}

static void announce(const module *self) {
    (void)self;
    puts("a constructor runs");
}

static void pass_bad_argument(const module *self) {
    self->pass_bad_argument();
}

/* With both modules preloaded. */
static void bad_argument_at_exit(void) {
    on_load = announce;
    on_unload = pass_bad_argument;
}

/* The rest need the faulty backend. */
static void handler_after_a_failed_load(void) {
    const module *first = open_on_the_cpu();
    delays_device = true;
    const pthread_t thread = start_and_meet(multiply_on_thread, first);
    fail_to_open();
    first->set_handler();
    pthread_join(thread, NULL);
    raise(SIGUSR1);
}

static void exit_during_a_start(void) {
    delays_device = true;
    start_and_meet(multiply_on_thread, open_module("./first.so"));
}

static void exit_during_a_call(void) {
    const module *first = open_module("./first.so");
    first->multiply();
    delayed_step = LAUNCHING;
    delays_step = true;
    start_and_meet(multiply_on_thread, first);
}

static void *use_fortran_late(void *self) {
    usleep(100000);
    ((const module *)self)->use_fortran();
    return NULL;
}

/* The Fortran interface has a binding of its own, so its first call looks for the CPU's library. */
static void fork_beside_two_first_calls(void) {
    pthread_t threads[2];
    const module *first = open_module("./first.so");
    delayed_step = OPENING;
    delays_step = true;
    threads[0] = start_and_meet(multiply_on_thread, first);
    pthread_create(&threads[1], NULL, use_fortran_late, (void *)first);
    fork_and_wait();
    pthread_join(threads[0], NULL);
    pthread_join(threads[1], NULL);
}

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        void (*play)(void);
    } scenes[] = {{"first call beside a constructor", first_call_beside_a_constructor},
                  {"start beside a constructor", start_beside_a_constructor},
                  {"call beside a relocation", call_beside_a_relocation},
                  {"first call in dlclose", first_call_in_dlclose},
                  {"closed global LAPACK", closed_global_lapack},
                  {"variable after a failed load", variable_after_a_failed_load},
                  {"bad argument at exit", bad_argument_at_exit},
                  {"handler after a failed load", handler_after_a_failed_load},
                  {"exit during a call", exit_during_a_call},
                  {"fork beside two first calls", fork_beside_two_first_calls},
                  {"exit during a start", exit_during_a_start}};
    sem_init(&has_begun, 0, 0);
    for (size_t at = 0; argc == 2 && at < sizeof scenes / sizeof *scenes; at++)
        if (strcmp(argv[1], scenes[at].name) == 0) {
            scenes[at].play();
            return EXIT_SUCCESS;
        }
    return EXIT_FAILURE;
}
