#include "guest/mappings.h"

#include "base/scoped.h"
#include "base/thread_pool.h"
#include "observe/files.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* From Linux 5.14. An older kernel refuses it, and the writer then takes the faults. */
#ifndef MADV_POPULATE_WRITE
#define MADV_POPULATE_WRITE 23
#endif

byte_range mappings_of(byte_range pages) {
    FILE *maps = fdopen(open_private("/proc/self/maps", O_RDONLY), "r");
    byte_range found = {NULL, pages.start};
    char *line = NULL, permissions[5];
    size_t size = 0;
    while (maps && found.end < pages.end && getline(&line, &size, maps) > 0) {
        void *start, *end;
        int at = 0;
        if (sscanf(line, "%p-%p %4s %*s %*s %n", &start, &end, permissions, &at) != 3 ||
            (char *)end <= found.end)
            continue;
        if ((char *)start > found.end || permissions[3] != 'p' || line[at] != '0' ||
            strstr(line, "[stack]"))
            break;
        found = (byte_range){found.start ? found.start : start, end};
    }
    free(line);
    if (maps)
        fclose(maps);
    return found.end >= pages.end ? found : (byte_range){NULL, NULL};
}

bool lacks_page(const void *address) {
    KEEP_ERRNO;
    unsigned char is_resident = 1;
    char *page = (char *)address - (uintptr_t)address % (uintptr_t)getpagesize();
    return mincore(page, 1, &is_resident) == 0 && !(is_resident & 1);
}

void populate_huge_page(void *start) {
    KEEP_ERRNO;
    madvise(start, HUGE_PAGE, MADV_POPULATE_WRITE);
}

typedef struct {
    char *start;
    int64_t pages, pieces;
} paging;

static void populate_piece(const void *context, int64_t piece) {
    const paging *job = context;
    for (int64_t page = piece; page < job->pages; page += job->pieces)
        populate_huge_page(job->start + page * HUGE_PAGE);
}

void populate_ahead(void *start, int64_t bytes, int64_t threads) {
    KEEP_ERRNO;
    UNCANCELLABLE;
    char *from = start;
    const int64_t gap = (int64_t)(-(uintptr_t)from % HUGE_PAGE);
    if (bytes < gap + HUGE_PAGE || !lacks_page(from + gap))
        return;
    const char *end = mappings_of((byte_range){from, from + 1}).end;
    const int64_t pages = end ? (min(bytes, end - from) - gap) / HUGE_PAGE : 0;
    const paging job = {from + gap, pages, min(pages, threads)};
    parallel_for(populate_piece, &job, job.pieces);
}
