/* The file of verdicts. sample/ has one as the first release of the format wrote it. */
#include "opencl/verdicts.h"

#include "support.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static const char identity[] = "device A sample\ndriver 1.0; OpenCL 1.2; OpenCL 1.2\n";
static char folder[] = "/tmp/blasmux-verdicts-XXXXXX", path[PATH_MAX];

static int start_empty(void **state) {
    (void)state;
    setenv("XDG_CACHE_HOME", folder, 1);
    verdicts_path(identity, path);
    remove(path);
    return 0;
}

static bool recalls_pass(const char *test, uint64_t key) {
    char *lines = load_verdicts(identity);
    const bool is_passed = has_passed(lines, test, key);
    free(lines);
    return is_passed;
}

TEST(the_sample_loads) {
    char fault[FAULT_SIZE];
    setenv("XDG_CACHE_HOME", SAMPLE_FOLDER, 1);
    char *lines = load_verdicts(identity);
    assert_true(has_passed(lines, "sgemm-small", 1) && has_any_failure(lines));
    assert_false(has_passed(lines, "sgemm-small", 2) || has_passed(lines, "sgemm-large", 1));
    assert_false(has_passed(lines, "zherk-large", 2) || find_failure(lines, 1, fault));
    assert_true(find_failure(lines, 2, fault));
    assert_string_equal(fault, "CLBlast's zherk with m=261 n=261 k=35 is wrong in row 7");
    free(lines);
}

TEST(a_test_keeps_only_its_latest_verdict) {
    assert_true(store_verdict(identity, "dgemm-small", 7, ""));
    for (uint64_t key = 0; key < 1000; key++)
        assert_true(store_verdict(identity, "sgemm-small", key, ""));
    assert_true(recalls_pass("dgemm-small", 7) && recalls_pass("sgemm-small", 999));
    assert_false(recalls_pass("sgemm-small", 998));
}

TEST(any_damage_voids_the_file) {
    char text[512];
    assert_true(store_verdict(identity, "sgemm-small", 1, ""));
    FILE *file = fopen(path, "re");
    const size_t size = fread(text, 1, sizeof text, file);
    fclose(file);
    for (size_t at = 0; at < 2 * size; at++) {
        text[at / 2] ^= 1;
        file = fopen(path, "we");
        fwrite(text, 1, at % 2 ? size : at / 2, file);
        fclose(file);
        text[at / 2] ^= 1;
        assert_null(load_verdicts(identity));
    }
    assert_true(store_verdict(identity, "sgemm-small", 1, "") && recalls_pass("sgemm-small", 1));
}

TEST(another_drivers_file_is_ignored) {
    static const char other[] = "device A sample\ndriver 2.0; OpenCL 1.2; OpenCL 1.2\n";
    char others_path[PATH_MAX];
    assert_true(store_verdict(other, "sgemm-small", 1, "") && verdicts_path(other, others_path));
    assert_null(load_verdicts(identity));
    assert_int_equal(rename(others_path, path), 0);
    assert_null(load_verdicts(identity));
}

TEST(a_pipe_or_a_limit_on_files_does_no_harm) {
    struct rlimit before;
    getrlimit(RLIMIT_FSIZE, &before);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){10, before.rlim_max});
    const bool is_stored = store_verdict(identity, "sgemm-small", 1, "");
    setrlimit(RLIMIT_FSIZE, &before);
    assert_false(is_stored);
    assert_int_equal(mkfifo(path, 0600), 0);
    assert_null(load_verdicts(identity));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_sample_loads),
        cmocka_unit_test_setup(a_test_keeps_only_its_latest_verdict, start_empty),
        cmocka_unit_test_setup(any_damage_voids_the_file, start_empty),
        cmocka_unit_test_setup(another_drivers_file_is_ignored, start_empty),
        cmocka_unit_test_setup(a_pipe_or_a_limit_on_files_does_no_harm, start_empty)};
    if (!mkdtemp(folder))
        return 1;
    cmocka_set_message_output(CM_OUTPUT_TAP);
    const int failures = cmocka_run_group_tests(tests, NULL, start_empty);
    *strrchr(path, '/') = '\0';
    rmdir(path);
    rmdir(folder);
    return failures;
}
