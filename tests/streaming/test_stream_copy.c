/* The staging threads' copy, at every alignment and either side of its lines and pages. */
#include "transfer/stream_copy.h"

#undef fail
#include "support.h"

#include <stdlib.h>

enum { GUARD = 0xA5, LINE = 64 };

static void check_copy(bmx_operand from, bmx_operand to, int64_t misalignment) {
    const size_t bytes = (size_t)(to.col_stride * to.cols * size_of(to.type) / LINE + 3) * LINE;
    unsigned char *source = malloc(bytes), *wanted = malloc(bytes);
    unsigned char *found = aligned_alloc(LINE, bytes);
    for (size_t at = 0; at < bytes; at++)
        source[at] = (unsigned char)(at % 163);
    memset(wanted, GUARD, bytes);
    memset(found, GUARD, bytes);
    from.buffer = source;
    to.buffer = wanted + LINE + misalignment;
    for (int64_t j = 0; j < from.cols; j++)
        for (int64_t i = first_row(&from, j); i < end_row(&from, j); i++)
            memcpy(host_address(&to, i, j), host_address(&from, i, j), (size_t)size_of(to.type));
    to.buffer = found + LINE + misalignment;
    stream_copy(&to, &from);
    assert_memory_equal(found, wanted, bytes);
    free(source);
    free(wanted);
    free(found);
}

TEST(columns_arrive_and_their_padding_stays) {
    static const int64_t heights[] = {1, 255, 256, 257, 1023, 1024, 1025, 1040, 4096, 9001};
    for (int at = 0; at < COUNT_OF(heights); at++)
        for (int64_t cols = 1; cols <= 9; cols += 4)
            for (int64_t misalignment = 0; misalignment < LINE; misalignment += 4) {
                const int64_t rows = heights[at];
                check_copy(dense_operand(NULL, BMX_F32, rows, cols, rows),
                           dense_operand(NULL, BMX_F32, rows, cols, rows + 3), misalignment);
            }
}

TEST(only_the_stored_triangle_is_written) {
    for (bmx_type type = BMX_F32; type <= BMX_CF64; type++)
        for (bmx_uplo uplo = BMX_UPPER; uplo <= BMX_LOWER; uplo++) {
            const bmx_operand from = dense_operand(NULL, type, 300, 300, 301);
            const bmx_operand to = dense_operand(NULL, type, 300, 300, 304);
            check_copy(structured(from, BMX_SYMMETRIC, uplo, 0),
                       structured(to, BMX_SYMMETRIC, uplo, 0), 8);
        }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(columns_arrive_and_their_padding_stays),
                                       cmocka_unit_test(only_the_stored_triangle_is_written)};
    cmocka_set_message_output(CM_OUTPUT_TAP);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
