/* Threads for the work that the CPU library does not do. */
#ifndef CPU_TEAM_H
#define CPU_TEAM_H

#include <stdint.h>

/* The cores that this process may use, or OMP_NUM_THREADS if that is fewer. */
int team_size(void);

/* Returns when `work` has run for each number below `count`. While another thread has the team, the
 * caller does it all. */
void team_run(void (*work)(const void *context, int64_t number), const void *context,
              int64_t count);

#endif
