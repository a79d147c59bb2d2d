/* The reader under libFuzzer. From the root of the project:
 *
 *     clang -std=c11 -D_GNU_SOURCE -DBMX_VERSION='"0"' -g -O1 -Icore -Iinclude \
 *         -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all -o build/fuzz-market \
 *         tests/market/fuzz.c core/market/[a-z]*.c core/base/error.c core/base/text.c -lm
 *     mkdir -p build/corpus
 *     build/fuzz-market -max_total_time=600 -malloc_limit_mb=64 -timeout=5 \
 *         -dict=tests/market/fuzz.dict build/corpus
 */
#include "base/numbers.h"
#include "market/market.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static void require(bool is_true) {
    if (!is_true) {
        fprintf(stderr, "the latest message: %s\n", bmx_error());
        abort();
    }
}

static void check_matrix_read(const market_matrix *m) {
    require(is_floating(m->type) && m->values);
    require(m->is_array ? m->count == m->rows * m->cols && !m->row && !m->col : m->row && m->col);
    for (int64_t at = 0; !m->is_array && at < m->count; at++)
        require(m->row[at] >= 0 && m->row[at] < m->rows && m->col[at] >= 0 && m->col[at] < m->cols);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char path[32];
    const int file = memfd_create("input", 0);
    require(file >= 0 && write(file, data, size) == (ssize_t)size);
    const size_t length = (size_t)snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    market_matrix m;
    /* The type comes from the size, so that any Matrix Market file can be a seed. */
    const bmx_status status = market_read(path, (bmx_type)(size % (BMX_CF64 + 1)), &m);
    if (status == BMX_OK) {
        check_matrix_read(&m);
    } else {
        require(status == BMX_ERR_FILE && !m.values && strncmp(bmx_error(), path, length) == 0);
        require(strtol(bmx_error() + length + 1, NULL, 10) >= 1);
    }
    market_free(&m);
    close(file);
    return 0;
}
