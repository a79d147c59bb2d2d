/* The calls on host arrays that are running now. Those on the CPU share its cores, and those on a
 * device share its link. */
#ifndef BASE_CROWD_H
#define BASE_CROWD_H

#include <pthread.h>
#include <stdbool.h>

int crowd_size(void);
/* Whether this thread is in it. */
bool is_in_crowd(void);

/* One call at a time may be a trial. If this gives true, a visit for it or drop_trial follows. */
bool claim_trial(void);
void drop_trial(void);

/* On the caller's stack. The call leaves even if it is cancelled, or a handler jumps out. */
typedef struct {
    struct _pthread_cleanup_buffer cleanup;
    bool is_host, is_trial;
    int company; /* the calls that were there when it came, and itself */
} visit;

void crowd_enter(visit *v, bool is_host, bool is_trial);
/* Gives the number of calls, this one included, that shared the place on average. */
double crowd_leave(visit *v);

#endif
