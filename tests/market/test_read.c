/* Reading: small files with known values, and the message for each kind of bad one. */
#include "base/numbers.h"
#include "scratch.h"

#include <dlfcn.h>
#include <fenv.h>
#include <float.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define COORDINATE "%%MatrixMarket matrix coordinate "
#define ARRAY "%%MatrixMarket matrix array "
#define GENERAL COORDINATE "real general\n"

static market_matrix m;

static bmx_status read_file(const char *path, bmx_type type) {
    market_free(&m);
    return market_read(path, type, &m);
}

static bmx_status read_text(const char *text, bmx_type type) {
    put_text("A.mtx", text);
    return read_file("A.mtx", type);
}

static bmx_status read_number(const char *field, const char *word, bmx_type type) {
    char text[2 * MARKET_LONGEST_NUMBER];
    snprintf(text, sizeof text, "%s%s general\n1 1\n%s\n", ARRAY, field, word);
    return read_text(text, type);
}

static double first_value(void) {
    return m.type == BMX_F32 ? *(float *)m.values : *(double *)m.values;
}

/* Of a 2 by 2 matrix, by columns. */
static void assert_reads(const char *text, bmx_type type, int count, const double wanted[8]) {
    double found[8] = {0};
    assert_ok(read_text(text, 0));
    assert_true(m.rows == 2 && m.cols == 2 && m.type == type && m.count == count);
    const int parts = is_complex(type) ? 2 : 1;
    for (int at = 0; at < count; at++)
        for (int part = 0; part < parts; part++)
            found[(m.is_array ? at : m.row[at] + 2 * m.col[at]) * parts + part] +=
                ((double *)m.values)[at * parts + part];
    assert_memory_equal(found, wanted, sizeof found);
}
#define READS(text, type, count, ...) assert_reads(text, type, count, (double[8]){__VA_ARGS__})

TEST(each_kind_of_file_gives_its_matrix) {
    READS(GENERAL "2 2 4\n1 2 1.5\n2 2 0\n1 2 2\n2 1 -1\n", BMX_F64, 4, 0, -1, 3.5, 0);
    READS(GENERAL "2 2 0\n", BMX_F64, 0, 0);
    READS(COORDINATE "integer symmetric\n2 2 2\n1 1 5\n2 1 7\n", BMX_F64, 3, 5, 7, 7, 0);
    READS(COORDINATE "pattern symmetric\n2 2 2\n2 1\n2 1\n", BMX_F64, 4, 0, 2, 2, 0);
    READS(COORDINATE "real skew-symmetric\n2 2 2\n1 2 3\n1 1 0\n", BMX_F64, 3, 0, -3, 3, 0);
    READS(COORDINATE "complex hermitian\n2 2 1\n2 1 3 4\n", BMX_CF64, 2, 0, 0, 3, 4, 3, -4);
    READS(ARRAY "real general\n2 2\n1\n2\n3\n4\n", BMX_F64, 4, 1, 2, 3, 4);
    READS(ARRAY "real symmetric\n2 2\n1\n2\n3\n", BMX_F64, 4, 1, 2, 2, 3);
    READS(ARRAY "complex skew-symmetric\n2 2\n1 2\n", BMX_CF64, 4, 0, 0, 1, 2, -1, -2);
    READS("% first\r %MatrixMarket matrix coordinate double general\r2 2 1\r1 1 9", BMX_F64, 1, 9);
    assert_ok(read_text(COORDINATE "real symmetric\n3 3 2\n2 1 1\n1 3 1\n", 0));
    assert_int_equal(m.count, 4);
}

TEST(words_after_the_banner_are_remarks_unless_they_change_the_matrix) {
    static const char *const cases[][2] = {
        {COORDINATE "real general symmetric\n2 2 1\n2 1 7\n", ":1: \"symmetric\" follows"},
        {COORDINATE "real symmetric (Skew)\n2 2 1\n2 1 7\n", ":1: \"(Skew)\" follows"},
        {COORDINATE "complex symmetric and hermitian\n2 2 0\n", ":1: \"hermitian\" follows"},
        {COORDINATE "real general zero_based\n2 2 1\n1 1 7\n", ":1: \"zero_based\" follows"},
        {ARRAY "real general RowMajor\n2 1\n1\n2\n", ":1: \"RowMajor\" follows"},
        {COORDINATE "real general 3 3 2\n2 2 1\n1 1 7\n", ":1: sizes follow"},
    };
    READS(COORDINATE "real general from run 12 of 40\n2 2 1\n2 1 7\n", BMX_F64, 1, 0, 7);
    READS(COORDINATE "real general unsymmetric % skew\n2 2 1\n2 1 7\n", BMX_F64, 1, 0, 7);
    READS(ARRAY "real symmetric Symmetric, positive definite\n2 2\n4\n2\n3\n", BMX_F64, 4, 4, 2, 2,
          3);
    for (int at = 0; at < COUNT_OF(cases); at++)
        assert_refused(read_text(cases[at][0], 0), BMX_ERR_FILE, cases[at][1]);
}

TEST(a_bad_file_is_refused_with_its_line_and_cause) {
    static const char *const cases[][2] = {
        {"", "A.mtx:1: the file ends with no banner"},
        {"2 2 1\n1 1 1\n", "A.mtx:1: \"2\" comes before any banner"},
        {"%%MatrixMarket\xc2\xa0matrix", "A.mtx:1: the banner has a no-break space"},
        {"\xff\xfe%", "A.mtx:1: this looks like UTF-16"},
        {COORDINATE "real\n", "A.mtx:1: the banner lacks its symmetry"},
        {COORDINATE "rael general\n", "A.mtx:1: the banner's field is \"rael\""},
        {ARRAY "pattern general\n", "A.mtx:1: an array cannot be a pattern"},
        {COORDINATE "pattern skew-symmetric\n", "A.mtx:1: a pattern has no signs"},
        {GENERAL "%\n", "A.mtx:2: the file ends before its size line"},
        {GENERAL "2 2\n", "A.mtx:2: too few numbers"},
        {GENERAL "2 -2 0\n", "A.mtx:2: a size is negative"},
        {GENERAL "2147483648 1 0\n", "A.mtx:2: more rows or columns than the limit"},
        {GENERAL "9 9 1000000000000\n", "A.mtx:2: more entries than the limit"},
        {GENERAL "9 9 18446744073709551617\n", "A.mtx:2: more entries than the limit"},
        {ARRAY "real general\n1000000 1000000\n", "A.mtx:2: more entries than the limit"},
        {COORDINATE "real symmetric\n2 3 0\n", "A.mtx:2: a matrix that is not square"},
        {GENERAL "2 2 1\r\n\r\n0 1 1\r\n", "A.mtx:4: row 0 is out of range: indices count from 1"},
        {GENERAL "3 2 1\n1 3 1\n", "A.mtx:3: column 3 is out of range: the size line gives 2"},
        {GENERAL "2 2 1\n1.5 1 1\n", "A.mtx:3: row \"1.5\" is not an index"},
        {GENERAL "2 2 1\n1 1 1,5\n", "A.mtx:3: \"1,5\" is not a number: write a decimal comma"},
        {GENERAL "2 2 1\n1 1 \x1b[0m\n", "A.mtx:3: \"\\x1b[0m\" is not a number"},
        {GENERAL "2 2 1\n1 1 1e309\n", "A.mtx:3: 1e309 overflows double precision"},
        {GENERAL "2 2 1\n1 1\n", "A.mtx:3: too few numbers"},
        {GENERAL "2 2 1\n1 1 1 2\n", "A.mtx:3: \"2\" is one too many"},
        {GENERAL "2 2 1\n1 1 1\n2 2 1\n", "A.mtx:4: too many entries"},
        /* These promise more memory than there is. */
        {GENERAL "9 9 8589934592\n1 1 1\n", "A.mtx:3: too few entries: the file ends after 1 of"},
        {ARRAY "complex symmetric\n90000 90000\n1 1\n", "A.mtx:3: too few entries"},
        {COORDINATE "real symmetric\n3 3 3\n2 1 1\n3 1 1\n\n1 2 1\n",
         "A.mtx:6: entry (1, 2) mirrors that on line 3"},
        {COORDINATE "real skew-symmetric\n2 2 1\n2 2 1\n", "A.mtx:3: the diagonal of a skew"},
        {ARRAY "complex hermitian\n2 2\n1 0\n1 1\n1 1\n", "A.mtx:5: the diagonal of a Hermitian"},
    };
    for (int at = 0; at < COUNT_OF(cases); at++) {
        assert_refused(read_text(cases[at][0], 0), BMX_ERR_FILE, cases[at][1]);
        assert_true(!m.values && !m.row && !m.count);
    }
    assert_refused(read_number("complex", "1 0", BMX_F64), BMX_ERR_FILE, ":1: the file is complex");
    assert_refused(read_file("A.mtx", BMX_I32), BMX_ERR_ARGUMENT, "type 5");
    assert_refused(read_file("none.mtx", 0), BMX_ERR_FILE, "none.mtx: cannot open: No such file");
    assert_refused(read_file(".", 0), BMX_ERR_FILE, "Is a directory");
    put_bytes("A.mtx", GENERAL "1 1 1\n1 1 1\0002", sizeof GENERAL + 12);
    assert_refused(read_file("A.mtx", 0), BMX_ERR_FILE, "A.mtx:3: a NUL byte");
}

TEST(numbers_are_rounded_once_and_integers_never) {
    static const struct {
        const char *field, *word;
        bmx_type type;
        double wanted;
    } good[] = {
        {"real", "1.25D+02", BMX_F64, 125},
        {"real", "+.5d-300", BMX_F64, .5e-300},
        {"real", "1.5-100", BMX_F64, 1.5e-100},
        {"real", "-1e-99999999999999999999", BMX_F64, -0.0},
        {"real", "1e-45", BMX_F32, FLT_TRUE_MIN},
        {"real", "-Infinity", BMX_F32, -INFINITY},
        /* By way of a double, these would round to a tie, and then down. */
        {"real", "1.000000059604644776", BMX_F32, 1 + FLT_EPSILON},
        {"real", "1.00000005960464477539062501", BMX_F32, 1 + FLT_EPSILON},
        {"integer", "1.20D+01", BMX_F32, 12},
        {"integer", "18446744073709551616", BMX_F32, 0x1p64},
    };
    static const char *const bad[][3] = {
        {"real", "3.5e38", "overflows single"},
        {"real", "1e99999999999999999999", "overflows"},
        {"real", ".", "not a number"},
        {"real", "1e", "not a number"},
        {"real", "1-2", "not a number"},
        {"real", "--1", "not a number"},
        {"real", "5%", "not a number"},
        {"real", "NA", "not a number"},
        {"integer", "1.5", "not an integer"},
        {"integer", "1.00000001", "not an integer"},
        {"integer", "1e-99", "not an integer"},
        {"integer", "inf", "not an integer"},
        {"integer", "16777217", "cannot be held exactly in single"},
    };
    for (int at = 0; at < COUNT_OF(good); at++) {
        assert_ok(read_number(good[at].field, good[at].word, good[at].type));
        assert_memory_equal(&(double){first_value()}, &good[at].wanted, sizeof(double));
    }
    for (int at = 0; at < COUNT_OF(bad); at++)
        assert_refused(read_number(bad[at][0], bad[at][1], BMX_F32), BMX_ERR_FILE, bad[at][2]);
    assert_refused(read_number("integer", "9007199254740993", 0), BMX_ERR_FILE, "exactly");
}

static bmx_status read_with_line_of(int length) {
    FILE *file = fopen("A.mtx", "w");
    fprintf(file, "%s%*s\r\n", GENERAL, length, "1 1 0");
    fclose(file);
    return read_file("A.mtx", 0);
}

TEST(lengths_are_limited_as_stated) {
    assert_ok(read_with_line_of(MARKET_LONGEST_LINE));
    assert_refused(read_with_line_of(MARKET_LONGEST_LINE + 1), BMX_ERR_FILE,
                   ":2: the line is long");
    char word[MARKET_LONGEST_NUMBER + 2] = "1.";
    memset(word + 2, '0', MARKET_LONGEST_NUMBER - 2);
    assert_ok(read_number("real", word, 0));
    assert_equal(first_value(), 1);
    word[MARKET_LONGEST_NUMBER] = '0';
    assert_refused(read_number("real", word, 0), BMX_ERR_FILE, ":3: a number is longer");
}

/* Lines of 7 bytes put a CRLF across the end of some buffer. */
static void put_long_file(int promised) {
    FILE *file = fopen("A.mtx", "w");
    fprintf(file, "%s9 9 %d\n", GENERAL, promised);
    for (int at = 0; at < 100000; at++)
        fprintf(file, "%d 1 %d\r\n", at % 9 + 1, at % 10);
    fclose(file);
}

TEST(a_long_file_keeps_its_entries_and_line_numbers) {
    put_long_file(100000);
    assert_ok(read_file("A.mtx", 0));
    assert_int_equal(m.count, 100000);
    for (int at = 0; at < m.count; at++)
        assert_true(m.row[at] == at % 9 && ((double *)m.values)[at] == at % 10);
    put_long_file(99999);
    assert_refused(read_file("A.mtx", 0), BMX_ERR_FILE, "A.mtx:100002: too many entries");
}

TEST(gzip_is_loaded_when_needed_and_read_from_a_pipe_in_members) {
    char path[32];
    put_long_file(100000);
    assert_null(dlopen("libz.so.1", RTLD_NOW | RTLD_NOLOAD));
    FILE *pipe = popen("head -c 999 A.mtx | gzip; tail -c +1000 A.mtx | gzip", "r");
    snprintf(path, sizeof path, "/dev/fd/%d", fileno(pipe));
    assert_ok(read_file(path, 0));
    assert_int_equal(pclose(pipe), 0);
    assert_int_equal(m.count, 100000);
}

TEST(damaged_gzip_is_refused) {
    size_t size;
    put_text("A.mtx", GENERAL "1 1 1\n1 1 123\n");
    assert_shell("gzip < A.mtx > A.gz");
    char *bytes = contents("A.gz", &size);
    for (size_t kept = 1; kept < size; kept++) {
        put_bytes("A.gz", bytes, kept);
        assert_refused(read_file("A.gz", 0), BMX_ERR_FILE, "the gzip data is cut short");
    }
    bytes[size - 8] ^= 1; /* the checksum */
    put_bytes("A.gz", bytes, size);
    assert_refused(read_file("A.gz", 0), BMX_ERR_FILE, "the gzip data is corrupt");
}

static bmx_status read_output_of(const char *commands) {
    char line[128];
    snprintf(line, sizeof line, "(%s) > B", commands);
    assert_shell(line);
    return read_file("B", 0);
}

TEST(zeros_that_pad_a_file_are_passed_over) {
    static const char *const padded[] = {
        "gzip < A.mtx; head -c 1 /dev/zero",
        "gzip < A.mtx; head -c 200000 /dev/zero",
        "head -c -2 A.mtx | gzip; head -c 70000 /dev/zero; tail -c 2 A.mtx | gzip",
        "cat A.mtx; head -c 200000 /dev/zero",
    };
    static const char *const damaged[][2] = {
        {"gzip < A.mtx; head -c 70000 /dev/zero; echo more", "neither gzip data nor zeros"},
        {"gzip < A.mtx | head -c -8; head -c 512 /dev/zero", "the gzip data is corrupt"},
        {"cat A.mtx; head -c 70000 /dev/zero; echo more", "B:4: a NUL byte"},
        {"head -c -2 A.mtx; head -c 512 /dev/zero", "B:3: a NUL byte"},
        {"head -n 2 A.mtx; head -c 512 /dev/zero", "B:2: too few entries"},
    };
    put_text("A.mtx", GENERAL "1 1 1\n1 1 123\n");
    for (int at = 0; at < COUNT_OF(padded); at++) {
        assert_ok(read_output_of(padded[at]));
        assert_equal(first_value(), 123);
    }
    for (int at = 0; at < COUNT_OF(damaged); at++)
        assert_refused(read_output_of(damaged[at][0]), BMX_ERR_FILE, damaged[at][1]);
}

TEST(the_locale_and_rounding_mode_neither_matter_nor_change) {
    /* Only for this call: glibc's newlocale leaks memory while LOCPATH is set. */
    setenv("LOCPATH", LOCALE_FOLDER, true);
    assert_non_null(setlocale(LC_ALL, "tr_TR"));
    unsetenv("LOCPATH");
    fesetround(FE_UPWARD);
    assert_ok(read_text("%%MATRIXMARKET MATRIX ARRAY REAL SYMMETRIC\n1 1\n0.3e-40\n", 0));
    assert_equal(first_value(), 0.3e-40);
    assert_ok(read_number("real", "0.3", 0));
    assert_ok(market_write("B.mtx", &m, MARKET_VALUES, MARKET_GENERAL));
    assert_int_equal(fegetround(), FE_UPWARD);
    assert_string_equal(localeconv()->decimal_point, ",");
    fesetround(FE_TONEAREST);
    setlocale(LC_ALL, "C");
    assert_string_equal(contents("B.mtx", NULL), ARRAY "real general\n1 1\n0.3\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_kind_of_file_gives_its_matrix),
        cmocka_unit_test(words_after_the_banner_are_remarks_unless_they_change_the_matrix),
        cmocka_unit_test(a_bad_file_is_refused_with_its_line_and_cause),
        cmocka_unit_test(numbers_are_rounded_once_and_integers_never),
        cmocka_unit_test(lengths_are_limited_as_stated),
        cmocka_unit_test(a_long_file_keeps_its_entries_and_line_numbers),
        cmocka_unit_test(gzip_is_loaded_when_needed_and_read_from_a_pipe_in_members),
        cmocka_unit_test(damaged_gzip_is_refused),
        cmocka_unit_test(zeros_that_pad_a_file_are_passed_over),
        cmocka_unit_test(the_locale_and_rounding_mode_neither_matter_nor_change),
    };
    if (access(LOCALE_FOLDER "/tr_TR", F_OK) != 0)
        skip_cases("the_locale_*", "no Turkish locale");
    return RUN_IN_SCRATCH(tests);
}
