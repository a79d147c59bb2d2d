/* The parts of blasmux run. */
#ifndef TOOLS_RUN_RUN_H
#define TOOLS_RUN_RUN_H

#include "command.h"
#include "observe/ledger.h"

/* environment.c: what the program inherits. */

/* Fills those of descriptors 0 to 2 that are closed, so that no file of ours gets their numbers.
 * The program finds them closed. */
void reserve_standard_streams(void);
ledger *share_ledger(void);
void arrange_preload(bool takes_lapack);

/* outputs.c: these refuse a file that cannot be written. */

void arrange_trace(char *name);
FILE *open_profile(const char *name);

/* program.c */

typedef struct {
    int status;          /* as wait gives it */
    double seconds;      /* from its start to its end */
    double user_seconds; /* of the CPU, in the program and the children that it waited for */
} outcome;

/* Returns with every signal blocked, so that a report cannot change how we end. */
outcome run_to_end(char **words);

/* Our exit status for the program's. For SIGINT it does not return. */
int pass_on_status(int status);

/* bypass.c */

/* Whether the program computed for long, and next to nothing of that came through blasmux. */
bool was_bypassed(const ledger *book, const outcome *ended, long cores);

/* report.c: what we say once the program has ended. */

void report_signal(const char *program, int status);
void report_silence(const ledger *book, const char *program);
void report_bypass(const ledger *book, const char *program, const outcome *ended, bool verifies);
/* Whether some calls were compared, and none differed. */
bool report_verification(const ledger *book);

/* profile.c */

void print_profile(const ledger *book);
/* Closes the file. */
void save_profile(const ledger *book, FILE *file, const char *name);
/* Where the wall time went, why large calls stayed on the CPU, and in which library. */
void explain_time(const ledger *book, const outcome *ended);

#endif
