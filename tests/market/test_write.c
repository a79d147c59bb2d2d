/* Writing: the text, the refusals, and what becomes of the target. */
#include "base/numbers.h"
#include "base/replace.h"
#include "scratch.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#define SQUARE(type, ...)                                                                          \
    (&(market_matrix){2, 2, 4, type, NULL, NULL, (double[8]){__VA_ARGS__}, true})
#define TWO_ENTRIES(row0, col0, row1, col1)                                                        \
    (&(market_matrix){2, 2, 2, BMX_F64, (int64_t[]){row0, row1}, (int64_t[]){col0, col1},          \
                      (double[]){1, 1}, false})

#define PLAIN_TEXT "%%MatrixMarket matrix array real general\n2 2\n0.1\n-0\ninf\n1e+300\n"

static bmx_status write_plain(const char *path) {
    return market_write(path, SQUARE(BMX_F64, 0.1, -0.0, INFINITY, 1e300), MARKET_VALUES,
                        MARKET_GENERAL);
}

static void assert_writes(const market_matrix *m, market_field field, market_symmetry symmetry,
                          const char *text) {
    assert_ok(market_write("A.mtx", m, field, symmetry));
    assert_string_equal(contents("A.mtx", NULL) + strlen("%%MatrixMarket matrix "), text);
}

TEST(the_text_is_standard) {
    assert_writes(SQUARE(BMX_CF64, 1, 0, 2, 3, 2, -3, 4, 0), MARKET_VALUES, MARKET_HERMITIAN,
                  "array complex hermitian\n2 2\n1 0\n2 3\n4 0\n");
    assert_writes(SQUARE(BMX_F64, 0, 1e18, -1e18, 0), MARKET_INTEGER, MARKET_SKEW,
                  "array integer skew-symmetric\n2 2\n1000000000000000000\n");
    assert_writes(SQUARE(BMX_F64, 0), MARKET_VALUES, MARKET_SKEW,
                  "array real skew-symmetric\n2 2\n0\n");
    assert_writes(TWO_ENTRIES(0, 1, 1, 0), MARKET_PATTERN, MARKET_HERMITIAN,
                  "coordinate pattern symmetric\n2 2 1\n2 1\n");
    assert_ok(write_plain("A.mtx.gz"));
    assert_shell("gzip -d < A.mtx.gz > A.mtx");
    assert_string_equal(contents("A.mtx", NULL), PLAIN_TEXT);
}

TEST(what_would_not_read_back_is_refused) {
    const struct {
        const market_matrix *m;
        market_field field;
        market_symmetry symmetry;
        const char *words;
    } cases[] = {
        {SQUARE(BMX_F64, 1, 2, 3, 4), MARKET_VALUES, MARKET_SYMMETRIC,
         "B.mtx: element (0, 1), counting from 0, is 3, but the symmetry would make it 2"},
        {SQUARE(BMX_F64, 1, 0, -0.0, 4), MARKET_VALUES, MARKET_SYMMETRIC, "is -0, but"},
        {SQUARE(BMX_F64, 0, 2, -2, 4), MARKET_VALUES, MARKET_SKEW, "(1, 1)"},
        {SQUARE(BMX_F64, -0.0), MARKET_VALUES, MARKET_SKEW, "reads back as +0"},
        {SQUARE(BMX_CF64, 1, 2), MARKET_VALUES, MARKET_HERMITIAN, "is 1+2i, but the diagonal"},
        {SQUARE(BMX_F64, 1, 2.5), MARKET_INTEGER, MARKET_GENERAL, "is 2.5, but the integer"},
        {SQUARE(BMX_F64, NAN), MARKET_INTEGER, MARKET_GENERAL, "is nan, but the integer"},
        {SQUARE(BMX_F64, 0x1p63), MARKET_INTEGER, MARKET_GENERAL, "below 2^63"},
        {SQUARE(BMX_CF64, 1, 1), MARKET_INTEGER, MARKET_GENERAL, "is 1+1i, but the integer"},
        {SQUARE(BMX_F64, 1, 1, 1, 1), MARKET_PATTERN, MARKET_GENERAL, "cannot be a pattern"},
        {SQUARE(BMX_I64, 0), MARKET_VALUES, MARKET_GENERAL, "type 6"},
        {&(market_matrix){1, 1, 1, BMX_F32, (int64_t[]){0}, (int64_t[]){0}, (float[]){2}, false},
         MARKET_PATTERN, MARKET_GENERAL, "is 2, but a pattern"},
        {TWO_ENTRIES(0, 0, 1, 0), MARKET_VALUES, MARKET_SYMMETRIC, "across the diagonal"},
        {TWO_ENTRIES(0, 1, 1, 1), MARKET_VALUES, MARKET_SYMMETRIC, "across the diagonal"},
        {TWO_ENTRIES(1, 0, 1, 0), MARKET_VALUES, MARKET_GENERAL, "repeated or out of order"},
        {TWO_ENTRIES(0, 0, 2, 0), MARKET_VALUES, MARKET_GENERAL, "outside the matrix"},
    };
    for (int at = 0; at < COUNT_OF(cases); at++)
        assert_refused(market_write("B.mtx", cases[at].m, cases[at].field, cases[at].symmetry),
                       BMX_ERR_ARGUMENT, cases[at].words);
    assert_int_equal(access("B.mtx", F_OK), -1);
    assert_refused(write_plain("none/B.mtx"), BMX_ERR_FILE, "none/B.mtx: cannot write: No such");
    assert_refused(write_plain("."), BMX_ERR_FILE, "Is a directory");
}

/* A limit on the size of files stands in for a full disk. Gives the earlier limit. */
static rlim_t limit_files(rlim_t size) {
    struct rlimit limit;
    signal(SIGXFSZ, SIG_IGN);
    getrlimit(RLIMIT_FSIZE, &limit);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){size, limit.rlim_max});
    return limit.rlim_cur;
}

TEST(a_full_disk_spoils_nothing) {
    static double values[40000];
    for (int at = 0; at < COUNT_OF(values); at++)
        values[at] = sin(at);
    assert_int_equal(mkdir("full", 0777), 0);
    for (int round = 0; round < 4; round++) {
        const char *path = round % 2 ? "full/A.gz" : "full/A";
        const int count = round < 2 ? 10 : COUNT_OF(values);
        const market_matrix m = {count, 1, count, BMX_F64, NULL, NULL, values, true};
        put_text(path, "earlier");
        const rlim_t before = limit_files(20);
        const bmx_status status = market_write(path, &m, MARKET_VALUES, MARKET_GENERAL);
        limit_files(before);
        assert_refused(status, BMX_ERR_FILE, "cannot write: File too large");
        assert_string_equal(contents(path, NULL), "earlier");
        unlink(path);
    }
    assert_int_equal(rmdir("full"), 0);
}

TEST(a_failed_write_that_the_caller_ignored_stops_the_replacement) {
    replacement out;
    put_text("A.svg", "earlier");
    assert_true(replace_begin(&out, "A.svg"));
    const rlim_t before = limit_files(20);
    fprintf(out.file, "%99999d", 1);
    limit_files(before);
    assert_false(replace_commit(&out));
    assert_string_equal(contents("A.svg", NULL), "earlier");
}

static mode_t mode_of(const char *path) {
    struct stat status;
    assert_int_equal(lstat(path, &status), 0);
    return status.st_mode;
}

TEST(links_and_permissions_are_kept) {
    umask(027);
    assert_shell("mkdir in && ln -s target in/link && ln -s in/link link && ln -s loop loop");
    assert_ok(write_plain("link"));
    assert_int_equal(mode_of("in/target"), S_IFREG | 0640);
    put_text("in/target", "earlier");
    chmod("in/target", 0604);
    assert_ok(write_plain("link"));
    assert_int_equal(mode_of("in/target"), S_IFREG | 0604);
    assert_string_equal(contents("in/target", NULL), PLAIN_TEXT);
    assert_true(S_ISLNK(mode_of("link")) && S_ISLNK(mode_of("in/link")));
    assert_refused(write_plain("loop"), BMX_ERR_FILE, "symbolic links");
}

TEST(a_fifo_and_redirected_output_are_written_in_place) {
    char text[sizeof PLAIN_TEXT] = "";
    assert_int_equal(mkfifo("fifo", 0600), 0);
    const int fifo = open("fifo", O_RDONLY | O_NONBLOCK);
    assert_ok(write_plain("fifo"));
    assert_int_equal(read(fifo, text, sizeof text), sizeof text - 1);
    assert_string_equal(text, PLAIN_TEXT);
    close(fifo);

    fflush(stdout);
    const int output = dup(STDOUT_FILENO), log = creat("log", 0600);
    dup2(log, STDOUT_FILENO);
    printf("before ");
    const bmx_status status = write_plain("/dev/stdout");
    printf("after");
    fflush(stdout);
    dup2(output, STDOUT_FILENO);
    close(output);
    close(log);
    assert_ok(status);
    assert_string_equal(contents("log", NULL), "before " PLAIN_TEXT "after");
}

TEST(a_file_never_takes_the_place_of_a_closed_standard_stream) {
    replacement out;
    const int errors = dup(STDERR_FILENO);
    close(STDERR_FILENO);
    const bool is_open = replace_begin(&out, "A.svg");
    (void)!write(STDERR_FILENO, "a message", 9);
    const bool is_written = is_open && replace_commit(&out);
    dup2(errors, STDERR_FILENO);
    close(errors);
    assert_true(is_written);
    assert_string_equal(contents("A.svg", NULL), "");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_text_is_standard),
        cmocka_unit_test(what_would_not_read_back_is_refused),
        cmocka_unit_test(a_full_disk_spoils_nothing),
        cmocka_unit_test(a_failed_write_that_the_caller_ignored_stops_the_replacement),
        cmocka_unit_test(a_file_never_takes_the_place_of_a_closed_standard_stream),
        cmocka_unit_test(links_and_permissions_are_kept),
        cmocka_unit_test(a_fifo_and_redirected_output_are_written_in_place),
    };
    return RUN_IN_SCRATCH(tests);
}
