/* This process's place among the MPI ranks on its machine, as the launcher's variables tell it. */
#ifndef BASE_RANKS_H
#define BASE_RANKS_H

#include <sched.h>
#include <stdbool.h>

/* Rank 0 of 1 without a launcher. */
typedef struct {
    int rank, count;
    int cores; /* the most that a rank should keep busy */
} local_ranks;

const local_ranks *the_ranks(void);

int rank_cores(void);

/* OpenMP binds each of its threads, the first one too, to a part of the process's cores. So those
 * are noted before any constructor runs. The second gives false if OpenMP is not set to bind. */
void note_first_cores(void);
bool get_cores_before_openmp(cpu_set_t *cores);

/* Those, or else the calling thread's; or the rank's share if that is fewer. */
int usable_cores(void);

#endif
