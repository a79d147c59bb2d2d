/* This process's place among the MPI ranks on its machine, as the launcher's variables tell it. */
#ifndef BASE_RANKS_H
#define BASE_RANKS_H

/* Rank 0 of 1 without a launcher. */
typedef struct {
    int rank, count;
    int cores; /* the most that a rank should keep busy */
} local_ranks;

const local_ranks *the_ranks(void);

/* The calling thread's cores, or the rank's share if that is fewer. */
int usable_cores(void);

#endif
