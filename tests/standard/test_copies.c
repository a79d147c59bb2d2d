/* Strided copies, which the cpu backend shares among threads, beside a plain loop. */
#include "support.h"

#include <dlfcn.h>
#include <glob.h>
#include <sched.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { COLUMNS = 12, LONG_COLUMN = 70001, SHORT_COLUMN = 2049 };

static void copy(size_t size, int n, const void *x, int incx, void *y, int incy) {
    if (size == 4)
        cblas_scopy(n, x, incx, y, incy);
    else if (size == 16)
        cblas_zcopy(n, x, incx, y, incy);
    else if (n % 2)
        cblas_dcopy(n, x, incx, y, incy);
    else
        cblas_ccopy(n, x, incx, y, incy);
}

static size_t offset_of(size_t size, int n, int inc, int at) {
    return size * (size_t)(inc < 0 ? at - (n - 1) : at) * (size_t)inc;
}

/* A series of columns, on any bits at all, NaNs too. In one buffer, y trails x. */
static void check_columns(size_t size, int n, int incx, int incy, bool is_one_buffer) {
    const size_t half = size * ((size_t)n * (size_t)(abs(incx) + abs(incy)) + COLUMNS + 1);
    unsigned char *found = malloc(2 * half), *expected = malloc(2 * half);
    const size_t y = is_one_buffer ? 0 : half, x = is_one_buffer ? size * (size_t)incx : 0;
    for (size_t at = 0; at < 2 * half; at++)
        found[at] = expected[at] = (unsigned char)(at * 2654435761U >> 13);
    for (size_t shift = 0; shift < COLUMNS * size; shift += size)
        copy(size, n, found + x + shift, incx, found + y + shift, incy);
    for (size_t shift = 0; shift < COLUMNS * size; shift += size)
        for (int at = 0; at < n; at++)
            memmove(expected + y + shift + offset_of(size, n, incy, at),
                    expected + x + shift + offset_of(size, n, incx, at), size);
    assert_true(memcmp(found, expected, 2 * half) == 0);
    free(found);
    free(expected);
}

static int count_workers(void) {
    glob_t threads;
    int count = 0;
    assert_int_equal(glob("/proc/self/task/*/comm", 0, NULL, &threads), 0);
    for (size_t at = 0; at < threads.gl_pathc; at++) {
        char name[32] = "";
        FILE *file = fopen(threads.gl_pathv[at], "r");
        count += file && fgets(name, sizeof name, file) && strcmp(name, "blasmux-worker\n") == 0;
        if (file)
            fclose(file);
    }
    globfree(&threads);
    return count;
}

/* False unless OpenBLAS is the library, and there are two cores. */
static bool set_threads(int count) {
    cpu_set_t cores;
    sched_getaffinity(0, sizeof cores, &cores);
    check_columns(8, 3, 1, 1, false);
    void *openblas = dlopen("libopenblas.so.0", RTLD_LAZY | RTLD_NOLOAD);
    void (*set)(int) = openblas ? dlsym(openblas, "openblas_set_num_threads") : NULL;
    if (set)
        set(count);
    return set && CPU_COUNT(&cores) >= 2;
}

TEST(threads_are_used_only_as_the_library_would_use_them) {
    set_threads(1);
    check_columns(8, LONG_COLUMN, 16, 1, false);
    set_threads(2);
    check_columns(8, LONG_COLUMN, 1, 1, false);
    assert_int_equal(count_workers(), 0);
    check_columns(8, LONG_COLUMN, 16, 1, false);
    assert_int_equal(count_workers(), 1);
}

TEST(each_type_and_direction) {
    static const int increments[][2] = {{16, 1}, {1, 17}, {-16, 1}, {16, -1}, {-16, -16}, {0, 16}};
    for (size_t size = 4; size <= 16; size *= 2)
        for (size_t at = 0; at < sizeof increments / sizeof *increments; at++)
            check_columns(size, LONG_COLUMN + (int)at % 2, increments[at][0], increments[at][1],
                          false);
    check_columns(8, SHORT_COLUMN, 600, 1, false);
    check_columns(8, SHORT_COLUMN, 1, 600, false);
}

TEST(where_the_order_matters_it_is_kept) {
    check_columns(8, LONG_COLUMN, 16, 0, false);
    check_columns(8, LONG_COLUMN, 16, 16, true);
}

enum { ORDER = 4096, MIB = 1 << 20, ROOM = 64 * MIB };

/* Gathers the first columns of a matrix into new memory, and gives the MiB that then have pages. */
static int pages_after_gathering(int columns, int width, int sharing, size_t own_bytes) {
    static unsigned char is_resident[ROOM / 4096];
    double *matrix = malloc(sizeof(double) * ORDER * (size_t)width);
    char *room = mmap(NULL, ROOM, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    double *to =
        mmap(room, own_bytes, PROT_READ | PROT_WRITE, sharing | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
    assert_true(matrix && room != MAP_FAILED && to != MAP_FAILED);
    madvise(room, ROOM, MADV_NOHUGEPAGE);
    for (int at = 0; at < ORDER * width; at++)
        matrix[at] = at;
    for (ptrdiff_t j = 0; j < columns; j++)
        cblas_dcopy(ORDER, matrix + j, width, to + j * ORDER, 1);
    assert_int_equal(mincore(room, ROOM, is_resident), 0);
    int pages = 0;
    for (int page = 0; page < ROOM / getpagesize(); page++)
        pages += is_resident[page] & 1;
    for (int at = 0; at < (int)(own_bytes / sizeof *to); at++) {
        const int i = at % ORDER, j = at / ORDER;
        assert_equal(to[at], j < columns ? i * width + j : 0);
    }
    munmap(room, ROOM);
    free(matrix);
    return pages * getpagesize() / MIB;
}

/* 32 columns are a MiB. */
TEST(threads_populate_pages_only_in_a_gathers_own_private_memory) {
    assert_int_equal(pages_after_gathering(512, 512, MAP_PRIVATE, ROOM), 16);
    assert_in_range(pages_after_gathering(384, 2048, MAP_PRIVATE, ROOM), 40, 50);
    assert_in_range(pages_after_gathering(384, 2048, MAP_PRIVATE, (size_t)20 * MIB), 16, 20);
    assert_int_equal(pages_after_gathering(384, 2048, MAP_SHARED, ROOM), 12);
}

static sigjmp_buf landing;

static void jump_out(int number) {
    siglongjmp(landing, number);
}

/* The caller meets a closed page in the middle of its half. */
TEST(threads_stop_work_when_the_caller_jumps_out) {
    enum { LENGTH = 1 << 14, STEP = 512, BYTES = LENGTH * STEP * 8 };
    static double x[LENGTH];
    x[LENGTH - 1] = 1;
    for (volatile int round = 0; round < 5; round++) {
        double *y = mmap(NULL, BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        madvise(y, BYTES, MADV_NOHUGEPAGE);
        mprotect((char *)y + BYTES / 4, 1, PROT_NONE);
        signal(SIGSEGV, jump_out);
        if (sigsetjmp(landing, true) == 0) {
            copy(8, LENGTH, x, 1, y, STEP);
            fail_msg("the copy met no closed page");
        }
        const volatile double *last = y + (int64_t)(LENGTH - 1) * STEP, then = *last;
        signal(SIGSEGV, SIG_DFL);
        usleep(100000);
        assert_true(*last == then);
        munmap(y, BYTES);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_are_used_only_as_the_library_would_use_them),
        cmocka_unit_test(threads_populate_pages_only_in_a_gathers_own_private_memory),
        cmocka_unit_test(threads_stop_work_when_the_caller_jumps_out),
        cmocka_unit_test(each_type_and_direction),
        cmocka_unit_test(where_the_order_matters_it_is_kept)};
    open_backend();
    char probe[1];
    char *const page = probe - (uintptr_t)probe % (uintptr_t)getpagesize();
    if (!set_threads(2))
        skip_cases("threads_*", "no OpenBLAS with two cores");
    else if (madvise(page, 1, MADV_POPULATE_WRITE) != 0)
        skip_cases("threads_populate_*", "no MADV_POPULATE_WRITE");
    return cmocka_run_group_tests(tests, NULL, close_backend);
}
