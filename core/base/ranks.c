#include "base/ranks.h"

#include "base/error.h"
#include "base/numbers.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MAX_RANKS = 1 << 16 };

/* Slurm comes last, since mpirun inside a job passes on the variables of its own daemon's step. */
static const struct {
    const char *rank, *count, *node;
} launchers[] = {
    {"OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_LOCAL_SIZE", NULL},
    {"MPI_LOCALRANKID", "MPI_LOCALNRANKS", NULL},
    {"PMI_LOCAL_RANK", "PMI_LOCAL_SIZE", NULL},
    {"SLURM_LOCALID", "SLURM_STEP_TASKS_PER_NODE", "SLURM_NODEID"},
};

static local_ranks current = {.count = 1, .cores = CPU_SETSIZE};

/* -1 unless the text is a whole number. */
static long number_in(const char *text) {
    char *rest = NULL;
    const long number = text ? strtol(text, &rest, 10) : -1;
    return !rest || rest == text || *rest ? -1 : number;
}

/* "4(x2),3" gives nodes 0 and 1 four tasks each, and node 2 three. */
static long tasks_on(long node, const char *list) {
    for (char *rest; node >= 0; list = rest + 1) {
        const long tasks = strtol(list, &rest, 10);
        long nodes = 1;
        if (strncmp(rest, "(x", 2) == 0) {
            nodes = strtol(rest + 2, &rest, 10);
            rest += *rest == ')';
        }
        if (node < nodes)
            return tasks;
        if (*rest != ',' || nodes < 1)
            break;
        node -= nodes;
    }
    return -1;
}

static cpu_set_t first_cores;

void note_first_cores(void) {
    if (CPU_COUNT(&first_cores) == 0)
        sched_getaffinity(0, sizeof first_cores, &first_cores);
}

bool get_cores_before_openmp(cpu_set_t *cores) {
    const char *binds = getenv("OMP_PROC_BIND");
    *cores = first_cores;
    return CPU_COUNT(cores) > 0 &&
           (binds ? strcasecmp(binds, "false") != 0
                  : getenv("OMP_PLACES") || getenv("GOMP_CPU_AFFINITY") || getenv("KMP_AFFINITY"));
}

static int allowed_cores(void) {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

/* The launcher may have bound us to a part. Asked for all cores, the kernel grants the job's. */
static int cores_of_job(void) {
    cpu_set_t own, all;
    memset(&all, 0xFF, sizeof all);
    if (sched_getaffinity(0, sizeof own, &own) != 0)
        return 1;
    sched_setaffinity(0, sizeof all, &all);
    const int cores = allowed_cores();
    sched_setaffinity(0, sizeof own, &own);
    return cores;
}

static void read_ranks(void) {
    for (int at = 0; at < COUNT_OF(launchers); at++) {
        const char *rank_text = secure_getenv(launchers[at].rank);
        const char *count_text = secure_getenv(launchers[at].count);
        if (!rank_text || !count_text)
            continue;
        const long rank = number_in(rank_text);
        const long count = launchers[at].node
                               ? tasks_on(number_in(secure_getenv(launchers[at].node)), count_text)
                               : number_in(count_text);
        if (rank < 0 || rank >= count || count > MAX_RANKS)
            notice("%s=%s and %s=%s name no rank of this machine; ignoring them",
                   launchers[at].rank, rank_text, launchers[at].count, count_text);
        else if (count > 1)
            current = (local_ranks){(int)rank, (int)count, (int)max(1, cores_of_job() / count)};
        return;
    }
}

const local_ranks *the_ranks(void) {
    ONCE(read_ranks);
    return &current;
}

int rank_cores(void) {
    return the_ranks()->cores;
}

int usable_cores(void) {
    cpu_set_t cores;
    const int count = get_cores_before_openmp(&cores) ? CPU_COUNT(&cores) : allowed_cores();
    return (int)min(count, the_ranks()->cores);
}
