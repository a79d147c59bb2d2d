/* exits queued    returns from main with work in a queue
 * exits handlers  calls BLAS from exit handlers, one older than the first call and one newer
 * exits late      makes its first call from an exit handler
 * exits jump      returns after another thread's handler has jumped out of a call
 * exits KIB       returns while a thread with such a stack keeps calling */
#include "product.h"

#include <pthread.h>
#include <semaphore.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>

static void multiply(void) {
    check_product(100);
    puts("multiplied");
}

static sigjmp_buf landing;
static sem_t has_called;

static void jump_out(int number) {
    siglongjmp(landing, number);
}

static void *meet_a_fault(void *unused) {
    enum { ORDER = 20 };
    const double *closed = mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    double c[ORDER * ORDER];
    signal(SIGSEGV, jump_out);
    if (sigsetjmp(landing, true) == 0)
        cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, ORDER, ORDER, ORDER, 1, closed,
                    ORDER, closed, ORDER, 0, c, ORDER);
    else
        sem_post(&has_called);
    return unused;
}

static void *keep_calling(void *unused) {
    for (;; sem_post(&has_called))
        check_product(100);
    return unused;
}

static void wait_for_a_call(void *(*work)(void *), int stack_kib) {
    pthread_t thread;
    pthread_attr_t attributes;
    sem_init(&has_called, 0, 0);
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, (size_t)stack_kib << 10);
    REQUIRE(pthread_create(&thread, &attributes, work, NULL) == 0);
    sem_wait(&has_called);
}

static void take_a_while(void) {
    usleep(100000);
}

int main(int argc, char **argv) {
    REQUIRE(argc == 2);
    if (strcmp(argv[1], "jump") == 0) {
        wait_for_a_call(meet_a_fault, 8192);
        return EXIT_SUCCESS;
    }
    if (number_from(argv[1]) > 0) {
        atexit(take_a_while);
        wait_for_a_call(keep_calling, number_from(argv[1]));
        return EXIT_SUCCESS;
    }
    if (strcmp(argv[1], "queued") == 0) {
        abandon_work();
        return EXIT_SUCCESS;
    }
    atexit(multiply);
    if (strcmp(argv[1], "handlers") == 0) {
        multiply();
        atexit(multiply);
    }
    return EXIT_SUCCESS;
}
