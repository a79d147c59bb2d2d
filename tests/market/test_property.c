/* Seeded random matrices of every kind: written, respelled or damaged, and read again. */
#include "base/numbers.h"
#include "market/value.h"
#include "scratch.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

enum { SIDE = 7, KINDS = 2 * 3 * 4 * 4, ROUNDS = 6, DAMAGES = 30 };

typedef struct {
    market_matrix m;
    market_field field;
    market_symmetry symmetry;
    bool is_present[SIDE][SIDE];
    value grid[SIDE][SIDE];
    int64_t row[SIDE * SIDE], col[SIDE * SIDE];
    double values[2 * SIDE * SIDE];
} sample;

static int below(int limit) {
    return (int)(lrand48() % limit);
}

static uint64_t random_bits(void) {
    return (uint64_t)mrand48() << 32 ^ (uint64_t)lrand48();
}

#define ONE_OF(...)                                                                                \
    ((const char *[]){__VA_ARGS__})[below(COUNT_OF(((const char *[]){__VA_ARGS__})))]

static real_bits random_part(market_field field, bool is_wide) {
    const real_bits any = random_bits() >> (is_wide ? 0 : 32), sign = any & sign_bit(is_wide);
    if (field == MARKET_INTEGER)
        return sign | bits_of((double)(random_bits() >> (2 + below(62))), is_wide);
    const real_bits infinity = bits_of(INFINITY, is_wide);
    const real_bits kinds[] = {any,
                               any | infinity,  /* a NaN with a payload */
                               any & ~infinity, /* subnormal */
                               sign,
                               sign | infinity,
                               sign | (infinity - 1),
                               sign | bits_of(NAN, is_wide),
                               sign | bits_of(below(1000) / 10.0, is_wide),
                               sign | bits_of(ldexp(drand48(), below(120) - 40), is_wide)};
    return kinds[below(COUNT_OF(kinds))];
}

static void draw_element(sample *s, int row, int col) {
    const bmx_type type = s->m.type;
    value v = {random_part(s->field, is_double(type)), 0};
    if (s->field == MARKET_VALUES && is_complex(type))
        v.imaginary = random_part(s->field, is_double(type));
    if (s->field == MARKET_PATTERN)
        v = value_one(type);
    if (row == col && s->symmetry == MARKET_HERMITIAN)
        v.imaginary = 0;
    if (row == col && s->symmetry == MARKET_SKEW)
        v = (value){0};
    const bool is_mirror = s->symmetry != MARKET_GENERAL && row < col;
    s->grid[row][col] = is_mirror ? mirrored(s->grid[col][row], type, s->symmetry) : v;
    s->is_present[row][col] = is_mirror ? s->is_present[col][row] : s->m.is_array || below(2);
}

/* False for a kind that the format does not have. */
static bool draw(sample *s, int seed) {
    srand48(seed);
    *s = (sample){.field = (market_field)(seed / 2 % 3),
                  .symmetry = (market_symmetry)(seed / 6 % 4)};
    market_matrix *m = &s->m;
    *m = (market_matrix){below(SIDE + 1), below(SIDE + 1), 0,         BMX_F32 + seed / 24 % 4,
                         s->row,          s->col,          s->values, seed % 2};
    m->cols = s->symmetry == MARKET_GENERAL ? m->cols : m->rows;
    for (int col = 0; col < m->cols; col++)
        for (int row = 0; row < m->rows; row++)
            draw_element(s, row, col);
    for (int row = 0; row < m->rows; row++)
        for (int col = 0; col < m->cols; col++)
            if (s->is_present[row][col]) {
                set_value(m, m->is_array ? row + col * m->rows : m->count, s->grid[row][col]);
                s->row[m->count] = row;
                s->col[m->count++] = col;
            }
    return s->field != MARKET_PATTERN || (!m->is_array && s->symmetry != MARKET_SKEW);
}

static void assert_reads_back(const char *path, sample s) {
    market_matrix m;
    assert_ok(market_read(path, s.m.type, &m));
    assert_true(m.rows == s.m.rows && m.cols == s.m.cols && m.count == s.m.count);
    assert_true(m.type == s.m.type && m.is_array == s.m.is_array);
    for (int64_t at = 0; at < m.count; at++) {
        const int64_t row = m.is_array ? at % m.rows : m.row[at];
        const int64_t col = m.is_array ? at / m.rows : m.col[at];
        const value found = value_at(&m, at);
        assert_true(s.is_present[row][col]);
        assert_memory_equal(&found, &s.grid[row][col], sizeof found);
        s.is_present[row][col] = false;
    }
    market_free(&m);
}

static void respell_word(FILE *file, const char *word, bool is_number) {
    for (; *word; word++) {
        const int letter = is_number && *word == 'e' && below(2) ? 'd' : *word;
        fputc(below(2) ? toupper(letter) : letter, file);
    }
}

static void respell(const char *from, const char *to) {
    char *text = contents(from, NULL);
    FILE *file = fopen(to, "w");
    fputs(ONE_OF("", "\xef\xbb\xbf"), file);
    for (char *line; (line = strsep(&text, "\n")) && *line;) {
        const bool is_banner = *line == '%';
        fputs(ONE_OF("", "", " ", "\t", "\n", " \t\r\n", "% 1 1 1\n", "%\xe9\r\n"), file);
        for (const char *word; (word = strsep(&line, " "));) {
            respell_word(file, word, !is_banner && !strchr(word, 'x'));
            fputs(line ? ONE_OF(" ", "\t", "  \t ") : ONE_OF("", "", " ", " % note"), file);
        }
        fputs(*text ? ONE_OF("\n", "\r\n", "\r") : ONE_OF("", "\n", "\r\n\n% end"), file);
    }
    fclose(file);
}

TEST(what_is_written_reads_back_however_it_is_spelled) {
    sample s;
    for (int seed = 0; seed < ROUNDS * KINDS; seed++)
        if (draw(&s, seed)) {
            const char *path = seed < KINDS ? "A.mtx.gz" : "A.mtx";
            assert_ok(market_write(path, &s.m, s.field, s.symmetry));
            assert_reads_back(path, s);
            for (int round = 0; seed >= KINDS && round < 3; round++) {
                respell(path, "B.mtx");
                assert_reads_back("B.mtx", s);
            }
        }
}

static void damage(const char *from, const char *to) {
    size_t size;
    char *bytes = contents(from, &size);
    for (int left = 1 + below(3); left > 0 && size > 0; left--) {
        const size_t at = (size_t)below((int)size);
        const int how = below(8);
        if (how == 0)
            size = at;
        else if (how == 1)
            memmove(bytes + at, bytes + at + 1, --size - at);
        else if (how == 2)
            bytes[at] = (char)below(256);
        else
            bytes[at] = *ONE_OF("0", "1", "9", " ", "\n", "-", ",", ".", "e", "%");
    }
    put_bytes(to, bytes, size);
}

static bool reads_or_names_a_line(const char *path, bmx_type type) {
    market_matrix m;
    char *end;
    const bmx_status status = market_read(path, type, &m);
    if (status != BMX_OK) {
        assert_int_equal(status, BMX_ERR_FILE);
        assert_memory_equal(bmx_error(), path, strlen(path));
        assert_true(strtol(bmx_error() + strlen(path) + 1, &end, 10) >= 1 && *end == ':');
        assert_null(m.values);
    }
    assert_true(!m.is_array || m.count == m.rows * m.cols);
    for (int64_t at = 0; !m.is_array && at < m.count; at++)
        assert_true(m.row[at] >= 0 && m.row[at] < m.rows && m.col[at] >= 0 && m.col[at] < m.cols);
    market_free(&m);
    return status == BMX_OK;
}

TEST(a_damaged_file_is_read_or_refused_with_its_line) {
    sample s;
    int outcomes[2] = {0};
    for (int seed = 0; seed < 3 * KINDS; seed++)
        if (draw(&s, seed)) {
            const char *path = seed < KINDS ? "A.mtx.gz" : "A.mtx";
            assert_ok(market_write(path, &s.m, s.field, s.symmetry));
            for (int round = 0; round < DAMAGES; round++) {
                damage(path, "B.mtx");
                outcomes[reads_or_names_a_line("B.mtx", s.m.type)]++;
            }
        }
    assert_true(outcomes[false] > 100 && outcomes[true] > 100);
}

static void assert_rounds_as_strtod(const char *word, bool is_wide) {
    real_bits found;
    const double wanted = is_wide ? strtod(word, NULL) : strtof(word, NULL);
    const parse_result result = parse_real(word, is_wide, &found);
    if (isinf(wanted) ? result != OVERFLOWS : result != PARSED || found != bits_of(wanted, is_wide))
        fail_msg("%s is misread", word);
}

TEST(numbers_round_as_in_the_c_library) {
    char word[64];
    srand48(1);
    for (int round = 0; round < 100000; round++) {
        const bool is_wide = round % 2;
        snprintf(word, sizeof word, "%llue%d", (unsigned long long)(random_bits() >> below(64)),
                 below(70) - 35);
        assert_rounds_as_strtod(word, is_wide);
        /* The hardest lie next to a tie. */
        const real_bits low = bits_of(ldexp(1 + drand48(), below(150) - 50), is_wide);
        const long double sum = (long double)number_of(low, is_wide) + number_of(low + 1, is_wide);
        snprintf(word, sizeof word, "%.*Le", 15 + below(5), sum / 2);
        assert_rounds_as_strtod(word, is_wide);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_is_written_reads_back_however_it_is_spelled),
        cmocka_unit_test(a_damaged_file_is_read_or_refused_with_its_line),
        cmocka_unit_test(numbers_round_as_in_the_c_library),
    };
    return RUN_IN_SCRATCH(tests);
}
