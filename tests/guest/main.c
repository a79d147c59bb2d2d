#include "guest.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

FILE *out;

enum { LARGEST_ORDER = 300, SECONDS_TO_HANG = 600 };

/* It allocates nothing, so a jump out of it leaks nothing. */
void check_product(int n) {
    static double a[LARGEST_ORDER * LARGEST_ORDER], c[LARGEST_ORDER * LARGEST_ORDER];
    for (int at = 0; at < n * n; at++) {
        a[at] = 1.5;
        c[at] = 1;
    }
    cblas_dgemm(CblasColMajor, CblasNoTrans, CblasTrans, n, n, n, 1, a, n, a, n, 2, c, n);
    for (int at = 0; at < n * n; at++)
        REQUIRE(c[at] == 2.25 * n + 2);
}

static void multiply_zeros(int n) {
    const size_t bytes = (size_t)n * (size_t)n * sizeof(double);
    double *a = mmap(NULL, 2 * bytes, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    REQUIRE(a != MAP_FAILED);
    cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, a, n, a, n, 0,
                a + bytes / sizeof *a, n);
    munmap(a, 2 * bytes);
}

void work(void) {
    if (getenv("GUEST_MULTIPLIES_ZEROS"))
        multiply_zeros(8192);
    check_product(LARGEST_ORDER);
    fputs("worked\n", out);
}

void on_thread(size_t stack, void *(*run)(void *)) {
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stack);
    REQUIRE(pthread_create(&thread, &attributes, run, NULL) == 0);
    pthread_join(thread, NULL);
}

int main(int argc, char **argv) {
    enum { OWN_DESCRIPTOR = 20 };
    const scene *const lists[] = {process_scenes, interruption_scenes, arithmetic_scenes};
    out = fdopen(fcntl(STDOUT_FILENO, F_DUPFD, OWN_DESCRIPTOR), "w");
    setvbuf(out, NULL, _IOLBF, 0);
    alarm(SECONDS_TO_HANG);
    for (int list = 0; argc == 2 && list < 3; list++)
        for (const scene *s = lists[list]; s->name; s++)
            if (strcmp(argv[1], s->name) == 0) {
                s->play();
                print_state();
                return 3;
            }
    return EXIT_FAILURE;
}
