/* Products on a matrix that is kept on the device, and every way of changing it. Its elements are
 * small whole numbers, so results are exact. */
#include "base/numbers.h"
#include "support.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

/* The matrix starts and ends in the middle of a page. */
enum { N = 150, LD = 153, ELEMENTS = LD * (N - 1) + N, OFFSET = 1000, SIDES = 3 };
enum { PAGE = 4096, MAPPED = 48 * PAGE, ROUNDS = 150, PATIENCE = 2000 };

static _Thread_local unsigned seed = 1;

static int below(int limit) {
    return rand_r(&seed) % limit;
}

static double *map_matrix(void *place, size_t bytes, int flags) {
    char *pages = mmap(place, bytes, PROT_READ | PROT_WRITE, MAP_ANONYMOUS | flags, -1, 0);
    assert_true(pages != MAP_FAILED);
    double *a = (double *)(pages + OFFSET);
    for (int at = 0; at < ELEMENTS; at++)
        a[at] = 1 + below(9);
    return a;
}

static char *pages_of(double *a) {
    return (char *)a - OFFSET;
}

static double *some_element(double *a) {
    return &a[below(N) + LD * below(N)];
}

/* Of the block from (first, first), or of its lower triangle. The expected result comes afterwards,
 * since reading a page may hide that it had gone. Gives the bytes that were uploaded. */
static int64_t check_product(const double *a, int first, bool is_transposed, int sides,
                             bool is_triangle) {
    double x[SIDES * N], y[SIDES * N];
    const int n = N - first;
    const int64_t before = bmx_count(BMX_BYTES_UPLOADED);
    const CBLAS_TRANSPOSE trans = is_transposed ? CblasTrans : CblasNoTrans;
    a += (ptrdiff_t)first * (LD + 1);
    for (int at = 0; at < SIDES * N; at++)
        x[at] = y[at] = 1 + below(9);
    if (is_triangle)
        cblas_dtrmm(CblasColMajor, CblasLeft, CblasLower, trans, CblasNonUnit, n, sides, 1, a, LD,
                    y, N);
    else if (sides == 1)
        cblas_dgemv(CblasColMajor, trans, n, n, 1, a, LD, x, 1, 0, y, 1);
    else
        cblas_dgemm(CblasColMajor, trans, CblasNoTrans, n, sides, n, 1, a, LD, x, N, 0, y, N);
    for (int at = 0; at < n * sides; at++) {
        double sum = 0;
        for (int k = 0; k < n; k++) {
            const int i = is_transposed ? k : at % n, j = is_transposed ? at % n : k;
            sum += is_triangle && i < j ? 0 : a[i + j * LD] * x[k + at / n * N];
        }
        assert_equal(y[at % n + at / n * N], sum);
    }
    return bmx_count(BMX_BYTES_UPLOADED) - before;
}

static bool is_kept(const double *a) {
    return check_product(a, 0, false, 1, false) <= (int64_t)sizeof(double) * N;
}

/* Afterwards it has been read often enough to be tried again at once. */
static void have_it_kept(const double *a) {
    for (int calls = 0; !is_kept(a); calls++)
        assert_true(calls < PATIENCE);
    for (int calls = 0; calls < 4; calls++)
        assert_true(check_product(a, below(2) * below(N / 2), below(2), 1 + below(SIDES),
                                  below(2)) <= (int64_t)sizeof(double) * N * SIDES);
}

static void store(double *a) {
    ++*some_element(a);
}

static void store_first(double *a) {
    a[0]++;
}

static void store_last(double *a) {
    a[ELEMENTS - 1]++;
}

static void *store_there(void *a) {
    store(a);
    return NULL;
}

static void store_on_a_thread(double *a) {
    pthread_t thread;
    assert_true(pthread_create(&thread, NULL, store_there, a) == 0 &&
                pthread_join(thread, NULL) == 0);
}

static void read_into(double *a) {
    double *element = some_element(a), value = *element + 1;
    int ends[2];
    assert_true(pipe(ends) == 0 && write(ends[1], &value, 8) == 8 &&
                read(ends[0], element, 8) == 8);
    close(ends[0]);
    close(ends[1]);
}

static void write_as_a_debugger(double *a) {
    const double *element = some_element(a), value = *element + 1;
    const int memory = open("/proc/self/mem", O_WRONLY);
    assert_int_equal(pwrite(memory, &value, 8, (off_t)(uintptr_t)element), 8);
    close(memory);
}

/* These leave the two ends as they were, so that only the pages can tell. */
static void keep_ends(double *to, const double *from) {
    memcpy(to, from, PAGE);
    memcpy((char *)(to + ELEMENTS) - PAGE, (const char *)(from + ELEMENTS) - PAGE, PAGE);
}

static void map_again(double *a) {
    static double old[ELEMENTS];
    memcpy(old, a, sizeof old);
    keep_ends(map_matrix(pages_of(a), MAPPED, MAP_PRIVATE | MAP_FIXED), old);
}

/* Its pages are protected already, and the mapping is then watched for another matrix's sake. */
static void move_another_over_it(double *a) {
    double *other = map_matrix(NULL, MAPPED, MAP_PRIVATE), x[N] = {0}, y[N];
    keep_ends(other, a);
    have_it_kept(other);
    assert_ptr_equal(
        mremap(pages_of(other), MAPPED, MAPPED, MREMAP_MAYMOVE | MREMAP_FIXED, pages_of(a)),
        pages_of(a));
    if (below(2))
        cblas_dgemv(CblasColMajor, CblasNoTrans, N, 9, 1, a + ELEMENTS, N, x, 1, 0, y, 1);
}

static void discard_a_page(double *a) {
    char *page = pages_of(a) + (ptrdiff_t)PAGE * (1 + below(40));
    assert_int_equal(madvise(page, PAGE, MADV_DONTNEED), 0);
}

static void protect_and_store(double *a) {
    assert_int_equal(mprotect(pages_of(a), MAPPED, PROT_READ), 0);
    assert_true(is_kept(a));
    assert_int_equal(mprotect(pages_of(a), MAPPED, PROT_READ | PROT_WRITE), 0);
    store(a);
}

static void fork_and_store(double *a) {
    const pid_t child = fork();
    if (child == 0) {
        store(a);
        _exit(0);
    }
    assert_true(is_kept(a));
    store(a);
    assert_int_equal(waitpid(child, NULL, 0), child);
}

static void update_on_the_device(double *a) {
    const int first = below(2) * below(N - 1);
    double ones[N];
    for (int i = 0; i < N; i++)
        ones[i] = 1;
    cblas_dger(CblasColMajor, N - first, N, 1, ones, 1, ones, 1, a + first, LD);
}

static void close_ours(double *a) {
    for (int file = 512; file < 520; file++)
        close(file);
    store(a);
}

TEST(no_change_goes_unseen) {
    static void (*const changes[])(double *) = {
        store,          store_first,         store_last,     store_on_a_thread,
        read_into,      write_as_a_debugger, map_again,      move_another_over_it,
        discard_a_page, protect_and_store,   fork_and_store, update_on_the_device,
        close_ours};
    double *a = map_matrix(NULL, MAPPED, MAP_PRIVATE);
    for (int round = 0; round < ROUNDS; round++) {
        have_it_kept(a);
        changes[round < COUNT_OF(changes) ? round : below(COUNT_OF(changes))](a);
        check_product(a, below(2) * below(N / 2), below(2), 1 + below(SIDES), below(4) == 0);
    }
    munmap(pages_of(a), MAPPED);
}

TEST(memory_that_is_freed_and_taken_again) {
    for (int round = 0; round < 6; round++) {
        double *a = malloc(ELEMENTS * sizeof *a);
        for (int at = 0; at < ELEMENTS; at++)
            a[at] = at == ELEMENTS / 2 ? round : 1;
        have_it_kept(a);
        free(a);
    }
}

/* It leaves a hole in the page tables. */
TEST(a_huge_page_that_is_discarded) {
    enum { HUGE = 2 << 20 };
    char *room = pages_of(map_matrix(NULL, 2L * HUGE, MAP_PRIVATE));
    char *aligned = room + HUGE - (uintptr_t)room % HUGE - PAGE;
    double *a = (double *)(aligned + OFFSET);
    madvise(room, 2L * HUGE, MADV_HUGEPAGE);
    for (int at = 0; at < ELEMENTS - PAGE / 8; at++)
        a[at] = 1;
    have_it_kept(a);
    assert_int_equal(madvise(aligned + PAGE, HUGE, MADV_DONTNEED), 0);
    assert_false(is_kept(a));
    munmap(room, 2L * HUGE);
}

TEST(shared_memory_is_never_kept) {
    double *a = map_matrix(NULL, MAPPED, MAP_SHARED);
    for (int call = 0; call < 12; call++)
        assert_false(is_kept(a));
    munmap(pages_of(a), MAPPED);
}

TEST(the_program_can_still_grow_the_mapping) {
    double *a = map_matrix(NULL, MAPPED, MAP_PRIVATE);
    have_it_kept(a);
    char *grown = mremap(pages_of(a), MAPPED, 64L * MAPPED, MREMAP_MAYMOVE);
    assert_true(grown != MAP_FAILED);
    have_it_kept((double *)(grown + OFFSET));
    munmap(grown, 64L * MAPPED);
}

static void *read_and_change(void *shared) {
    double *own = map_matrix(NULL, MAPPED, MAP_PRIVATE);
    seed += (unsigned)gettid();
    for (int call = 0; call < ROUNDS; call++) {
        check_product(below(2) ? shared : own, below(2) * below(N / 2), below(2), 1 + below(SIDES),
                      below(4) == 0);
        if (below(30) == 0)
            (below(2) ? store : update_on_the_device)(own);
    }
    munmap(pages_of(own), MAPPED);
    return NULL;
}

TEST(threads_share_a_copy_and_have_their_own) {
    double *shared = map_matrix(NULL, MAPPED, MAP_PRIVATE);
    pthread_t threads[4];
    have_it_kept(shared);
    for (int at = 0; at < COUNT_OF(threads); at++)
        assert_int_equal(pthread_create(&threads[at], NULL, read_and_change, shared), 0);
    for (int at = 0; at < COUNT_OF(threads); at++)
        pthread_join(threads[at], NULL);
    munmap(pages_of(shared), MAPPED);
}

/* The call then ends on the CPU, with the copy half made or half updated. */
TEST(a_failure_leaves_no_copy) {
    faulty_controls *controls = faulty_device();
    double *a = map_matrix(NULL, MAPPED, MAP_PRIVATE);
    for (int step = 0; step < 60; step++) {
        const int kind = step % (POLL + 1);
        have_it_kept(a);
        if (step / 4 % 2)
            store(a);
        controls->fail_at[kind] = 1 + step / 8;
        step / 4 % 2 ? (void)is_kept(a) : update_on_the_device(a);
        controls->fail_at[kind] = 0;
        is_kept(a);
    }
    munmap(pages_of(a), MAPPED);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(no_change_goes_unseen),
                                       cmocka_unit_test(memory_that_is_freed_and_taken_again),
                                       cmocka_unit_test(a_huge_page_that_is_discarded),
                                       cmocka_unit_test(threads_share_a_copy_and_have_their_own),
                                       cmocka_unit_test(a_failure_leaves_no_copy),
                                       cmocka_unit_test(shared_memory_is_never_kept),
                                       cmocka_unit_test(the_program_can_still_grow_the_mapping)};
    open_backend();
    if (!faulty_device())
        cmocka_set_skip_filter("a_failure_*");
    return cmocka_run_group_tests(tests, NULL, close_backend);
}
