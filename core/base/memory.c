#include "base/memory.h"

#include "base/numbers.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

/* Reading the limits takes a few dozen system calls, which smaller work would feel. */
#define SMALLEST_CHECKED_BYTES (32 * MIB)

/* The columns of /proc/self/statm, which counts pages. */
enum { MAPPED, RESIDENT, RESIDENT_FILES, DATA = 5, STATM_COLUMNS };

int64_t host_memory(void) {
    return sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
}

/* The numbers that start a file; 0 for each that it lacks. */
static void read_numbers(const char *path, double *numbers, int count) {
    char line[256] = "", *rest = line;
    FILE *file = fopen(path, "re");
    if (file) {
        if (!fgets(line, sizeof line, file))
            *line = '\0';
        fclose(file);
    }
    for (int at = 0; at < count; at++)
        numbers[at] = (double)strtoull(rest, &rest, 10);
}

/* A container sees only its own part of the tree, so the first folders may be missing. */
static double limit_from(const char *folder, const char *tree, char *group, const char *name) {
    double lowest = INFINITY, limit = 0;
    for (char *end = strchr(group, '\0'), *path; end; end = strrchr(group, '/')) {
        *end = '\0';
        if (asprintf(&path, "%s%s%s/%s", folder, tree, group, name) < 0)
            break;
        read_numbers(path, &limit, 1);
        free(path);
        lowest = limit > 0 ? fmin(lowest, limit) : lowest;
    }
    return lowest;
}

/* A line is "0::GROUP" in version 2 of cgroups, and "N:CONTROLLER:GROUP" in version 1. */
double cgroup_limit(const char *list, const char *folder) {
    double lowest = INFINITY;
    char *line = NULL;
    size_t size = 0;
    FILE *file = fopen(list, "re");
    while (file && getline(&line, &size, file) > 0) {
        char *group = line;
        line[strcspn(line, "\n")] = '\0';
        strsep(&group, ":");
        const char *controller = strsep(&group, ":");
        if (group && !*controller)
            lowest = fmin(lowest, limit_from(folder, "", group, "memory.max"));
        else if (group && strcmp(controller, "memory") == 0)
            lowest = fmin(lowest, limit_from(folder, "/memory", group, "memory.limit_in_bytes"));
    }
    if (file)
        fclose(file);
    free(line);
    return lowest;
}

static double resource_limit(__rlimit_resource_t resource) {
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 ? (double)limit.rlim_cur : INFINITY;
}

bmx_status check_memory(memory_need need, const char *work, ...) {
    if (need.allocated < (double)SMALLEST_CHECKED_BYTES)
        return BMX_OK;
    double pages[STATM_COLUMNS];
    read_numbers("/proc/self/statm", pages, STATM_COLUMNS);
    const double page = (double)sysconf(_SC_PAGESIZE), gib = 1 << 30;
    const double held = page * (pages[RESIDENT] - pages[RESIDENT_FILES]);
    const struct {
        const char *name;
        double needed, room;
    } limits[] = {
        /* The rest is for the kernel and the system's services. */
        {"this machine", need.touched, (double)host_memory() / 16 * 15 - held},
        {"the cgroup's limit", need.touched,
         cgroup_limit("/proc/self/cgroup", "/sys/fs/cgroup") - held},
        {"the limit on address space (ulimit -v)", need.allocated,
         resource_limit(RLIMIT_AS) - page * pages[MAPPED]},
        {"the limit on data (ulimit -d)", need.allocated,
         resource_limit(RLIMIT_DATA) - page * pages[DATA]},
    };
    for (int at = 0; at < COUNT_OF(limits); at++) {
        const double room = fmax(0, limits[at].room);
        if (limits[at].needed <= room)
            continue;
        char subject[MESSAGE_SIZE / 2];
        va_list arguments;
        va_start(arguments, work);
        vsnprintf(subject, sizeof subject, work, arguments);
        va_end(arguments);
        return fail(BMX_ERR_OUT_OF_MEMORY,
                    "%s does not fit in memory: it needs %.3g GiB, but %s leaves %.3g GiB", subject,
                    limits[at].needed / gib, limits[at].name, room / gib);
    }
    return BMX_OK;
}
