/* A signal does not say whether it was sent to one process or to a group. The witness is a second
 * process in our group that nobody addresses by itself: what it gets too, the program has got. */
#ifndef TOOLS_RUN_WITNESS_H
#define TOOLS_RUN_WITNESS_H

#include <signal.h>
#include <stdbool.h>

typedef struct {
    pid_t pid; /* -1 if it could not start, or has ended; it has then seen nothing */
    int socket;
} witness;

/* Every signal must be blocked. `words` is the end of our command line that names the program. */
witness start_witness(pid_t program, char **words);
void end_witness(witness *w);

/* Whether it has this signal from the same sender. Each that it got answers one question. */
bool witness_saw(witness *w, const siginfo_t *signal);

/* Before we stop ourselves: it sends us SIGCONT once the program runs again. */
void witness_watch(witness *w);

#endif
