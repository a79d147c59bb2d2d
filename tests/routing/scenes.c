/* scenes STEP...: products on scripted_blas.c and the faulty device, by a scripted clock. A step is
 * a word from the table at the end, and a number. Each product prints where it ran, c or d, and
 * each that comes to the device prints how many are then there. */
#include "clock.h"
#include "faulty/faulty.h"

#include <cblas.h>

#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <setjmp.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ORDER = 32, CROWD = 8, STATUS = 3 };

static _Atomic double host_seconds, device_seconds, opening_seconds, device_is_busy_until;
static atomic_bool is_held, is_opening;
static atomic_int on_device;
static int calls_each;
static jmp_buf *way_out;
static _Thread_local bool is_calling, was_on_host;

BMX_API void on_host_call(void);

void on_host_call(void) {
    was_on_host = true;
    spend(host_seconds);
    if (way_out)
        longjmp(*way_out, 1);
}

static void open_slowly(void) {
    spend(opening_seconds);
    for (is_opening = true; is_held;)
        usleep(1000);
    is_opening = false;
}

/* Calls on the device queue for it. Those on the CPU have a core each. */
void on_faulty_step(faulty_step step) {
    if (step == OPENING)
        open_slowly();
    if (step == OPENING || !is_calling)
        return;
    printf("%d", ++on_device);
    device_is_busy_until = fmax(scripted_now(), device_is_busy_until) + device_seconds;
    spend(device_is_busy_until - scripted_now());
    on_device--;
}

static void multiply(void) {
    double a[ORDER * ORDER], c[ORDER * ORDER] = {0};
    for (int at = 0; at < ORDER * ORDER; at++)
        a[at] = 1.5;
    was_on_host = false;
    is_calling = true;
    cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, ORDER, ORDER, ORDER, 1, a, ORDER, a,
                ORDER, 0, c, ORDER);
    is_calling = false;
    putchar(c[0] != 2.25 * ORDER || c[ORDER * ORDER - 1] != c[0] ? '!' : was_on_host ? 'c' : 'd');
}

static void call(double count) {
    for (int at = 0; at < (int)count; at++)
        multiply();
}

static void jump_out_of_call(double unused) {
    static jmp_buf place;
    (void)unused;
    way_out = &place;
    if (!setjmp(place))
        multiply();
    way_out = NULL;
}

static void call_as_one_of_many(void) {
    call(calls_each);
}

static void call_in_crowd(double count) {
    calls_each = (int)count;
    run_callers(call_as_one_of_many, CROWD);
}

/* A start goes on in real time. */
static void call_until_on_device(double most) {
    for (int at = 0; at < (int)most && (multiply(), was_on_host); at++)
        usleep(2000);
}

static void *release_later(void *unused) {
    usleep(200000);
    is_held = false;
    return unused;
}

static void release_while_opening(void) {
    pthread_t thread;
    for (int tries = 0; !is_opening; tries++, usleep(1000))
        if (tries == 20000)
            abort();
    pthread_create(&thread, NULL, release_later, NULL);
    pthread_detach(thread);
    fflush(stdout);
}

static void fork_and_call(double count) {
    int status;
    release_while_opening();
    const pid_t child = fork();
    if (child == 0) {
        printf(is_opening ? "half open " : "");
        call(count);
        exit(STATUS);
    }
    waitpid(child, &status, 0);
    printf(" %d", WIFEXITED(status) ? WEXITSTATUS(status) : -1);
}

static void *end_process(void *unused) {
    (void)unused;
    exit(STATUS);
}

static void exit_on_thread(double number) {
    pthread_t thread;
    release_while_opening();
    if (number == 0)
        end_process(NULL);
    pthread_create(&thread, NULL, end_process, NULL);
    pthread_join(thread, NULL);
}

static void hold(double holds) {
    is_held = holds != 0;
}

static const struct {
    const char *name;
    void (*action)(double);
    _Atomic double *setting;
} steps[] = {{"host", .setting = &host_seconds},
             {"device", .setting = &device_seconds},
             {"opening", .setting = &opening_seconds},
             {"hold", .action = hold},
             {"idle", .action = spend},
             {"calls", .action = call},
             {"jump", .action = jump_out_of_call},
             {"crowd", .action = call_in_crowd},
             {"until_on_device", .action = call_until_on_device},
             {"fork", .action = fork_and_call},
             {"exit", .action = exit_on_thread}};

/* Each step ends its line with the seconds that it took. */
int main(int argc, char **argv) {
    /* The model of the CPU depends on its cores. */
    cpu_set_t one_core;
    CPU_ZERO(&one_core);
    CPU_SET((size_t)sched_getcpu(), &one_core);
    sched_setaffinity(0, sizeof one_core, &one_core);
    for (int word = 1; word + 1 < argc; word += 2) {
        const double number = strtod(argv[word + 1], NULL), start = scripted_now();
        size_t at = 0;
        while (strcmp(argv[word], steps[at].name) != 0)
            if (++at == sizeof steps / sizeof *steps)
                abort();
        if (steps[at].setting)
            *steps[at].setting = number;
        else
            steps[at].action(number);
        printf("\t%g\n", scripted_now() - start);
    }
    return 0;
}
