/* The sparse kernels in one type. A thread runs a group at a time. */
#include "kernels/host_prelude.h"

#include <stdlib.h>
#include <string.h>

static _Thread_local int64_t own_group, all_groups;

#define GROUP own_group
#define GROUPS all_groups

static int64_t first_item(int64_t count, int64_t group) {
    return count / GROUPS * group + (group < count % GROUPS ? group : count % GROUPS);
}

/* Neighbouring items share cache lines, so they go to one thread. */
#define FOR_EACH_ITEM(at, count)                                                                   \
    for (int64_t at = first_item(count, GROUP), past = first_item(count, GROUP + 1); (at) < past;  \
         (at)++)

#include "kernels/elements.cl"
#include "kernels/sparse/all.cl"
#include "kernels/sparse/host_only.h"

void WITH_LETTER(run_group, LETTER)(const sparse_launch *one, int64_t group) {
    static void (*const kernels[])(SPARSE_PARAMETERS) = {EACH_SPARSE_KERNEL(ADDRESS)
                                                             EACH_HOST_KERNEL(ADDRESS)};
    void *const *b = one->buffers;
    own_group = group;
    all_groups = one->groups;
    kernels[one->kernel](one->arguments, b[0], b[1], b[2], b[3], b[4], b[5], b[6], b[7], b[8], b[9],
                         b[10], b[11], b[12], b[13], b[14], b[15], b[16]);
}
