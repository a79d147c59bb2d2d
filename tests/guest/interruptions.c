/* Scenes in which a call is interrupted. On the CPU that happens inside the library; on a device, a
 * timer's signal comes at any point. */
#include "guest.h"

#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

/* A small call and a large one are counted in different ways. */
static const int orders[] = {4, 300};
static int order;
static sigjmp_buf landing;
static volatile sig_atomic_t interruptions;

static void fork_and_wait(void) {
    int status;
    const pid_t child = fork();
    if (child == 0)
        _exit(0);
    REQUIRE(waitpid(child, &status, 0) == child && status == 0);
}

static void *fork_here(void *unused) {
    fork_and_wait();
    return unused;
}

static void raise_once(void) {
    inside_dgemm = NULL;
    raise(SIGPROF);
}

static void multiply_until_interrupted(void (*handler)(int)) {
    interruptions = 0;
    signal(SIGPROF, handler);
    if (getenv("GUEST_USES_TIMER"))
        setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_usec = 1000}, NULL);
    else
        inside_dgemm = raise_once;
    while (!interruptions)
        check_product(order);
}

static void fork_in_handler(int number) {
    (void)number;
    fork_and_wait();
    interruptions++;
}

static void jump_from_handler(int number) {
    siglongjmp(landing, number);
}

static void for_each_order(void (*play)(void)) {
    for (int at = 0; at < 2; at++) {
        order = orders[at];
        check_product(order);
        check_product(order);
        play();
        fork_and_wait();
        on_thread(1 << 20, fork_here);
        check_product(order);
    }
}

static void fork_once(void) {
    multiply_until_interrupted(fork_in_handler);
}

static void jump_once(void) {
    if (sigsetjmp(landing, true) == 0)
        multiply_until_interrupted(jump_from_handler);
}

static atomic_int calls;

static void cancel_self(void) {
    inside_dgemm = NULL;
    pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL); // NOLINT(concurrency-*,cert-pos47-c)
    pthread_cancel(pthread_self());
}

static void *be_cancelled_inside(void *unused) {
    check_product(order);
    inside_dgemm = cancel_self;
    check_product(order);
    inside_dgemm = NULL;
    return unused;
}

static void cancel_once(void) {
    on_thread(1 << 23, be_cancelled_inside);
}

/* BLAS has no cancellation point, so each of these calls returns. */
static void *multiply_while_cancelled(void *unused) {
    pthread_cancel(pthread_self());
    for (int call = 0; call < 3; call++, calls++)
        check_product(300);
    pthread_testcancel();
    calls = -1;
    return unused;
}

static void cancel_deferred(void) {
    on_thread(1 << 23, multiply_while_cancelled);
    fprintf(out, "%d calls returned\n", calls);
    work();
    fork_and_wait();
}

static void fork_in_calls(void) {
    for_each_order(fork_once);
}

static void jump_out_of_calls(void) {
    for_each_order(jump_once);
}

static void cancel_calls(void) {
    for_each_order(cancel_once);
}

const scene interruption_scenes[] = {{"fork in a handler", fork_in_calls},
                                     {"siglongjmp", jump_out_of_calls},
                                     {"asynchronous cancel", cancel_calls},
                                     {"deferred cancel", cancel_deferred},
                                     {NULL, NULL}};
