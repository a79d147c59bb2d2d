/* Whether the host has the memory for a piece of work. Linux grants more than it has, and kills the
 * process that then uses it, so a failed allocation cannot be relied on to tell. */
#ifndef BASE_MEMORY_H
#define BASE_MEMORY_H

#include "base/error.h"

/* In bytes, beyond what the process has already. */
typedef struct {
    double allocated; /* counts against the resource limits */
    double touched;   /* the part that counts against the machine and the cgroup */
} memory_need;

/* Fails with "`work` needs ...", and names the limit. What other processes hold is not counted. */
bmx_status check_memory(memory_need need, const char *work, ...)
    __attribute__((format(printf, 2, 3)));

/* The machine's, in bytes. */
int64_t host_memory(void);

/* The lowest memory limit of the cgroups in a list such as /proc/self/cgroup, and of those above
 * them, under a folder such as /sys/fs/cgroup. Infinite if there is none. */
double cgroup_limit(const char *list, const char *folder);

#endif
