#include "base/pages.h"

#include "base/numbers.h"

#include <stdlib.h>
#include <sys/mman.h>

#define MAPPED_BYTES (2 * MIB)

void *take_zeros(int64_t bytes) {
    if (bytes < MAPPED_BYTES)
        return calloc((size_t)max(1, bytes), 1);
    void *pages =
        mmap(NULL, (size_t)bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED)
        return NULL;
    madvise(pages, (size_t)bytes, MADV_HUGEPAGE);
    return pages;
}

void give_zeros(void *zeros, int64_t bytes) {
    if (bytes < MAPPED_BYTES)
        free(zeros);
    else if (zeros)
        munmap(zeros, (size_t)bytes);
}
