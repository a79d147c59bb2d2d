/* What blasmux run says on stderr once the program has ended. */
#include "run/run.h"

#include <signal.h>
#include <string.h>
#include <sys/wait.h>

/* As a shell does, it says nothing of the two signals that end programs in ordinary use. */
void report_signal(const char *program, int status) {
    if (WIFSIGNALED(status) && WTERMSIG(status) != SIGINT && WTERMSIG(status) != SIGPIPE)
        fprintf(stderr, "blasmux run: %s ended by a signal: %s\n", program,
                strsignal(WTERMSIG(status)));
}

bool report_verification(const ledger *book) {
    fprintf(stderr, "blasmux: verify: %lld calls compared, %lld skipped, %lld differed\n",
            (long long)book->compared, (long long)book->skipped, (long long)book->differing);
    if (book->compared == 0 && book->skipped > 0)
        fputs(
            "blasmux: verify: nothing was compared. A call is not checked against the library that "
            "ran it: name different ones with --backend and --verify\n",
            stderr);
    return book->compared > 0 && book->differing == 0;
}

void report_silence(const ledger *book, const char *program) {
    fprintf(stderr, "blasmux: %s made no call through blasmux. %s\n", program,
            book->was_loaded
                ? "It may use no BLAS, have one linked in statically or under other names, or call "
                  "only LAPACK routines that blasmux does not take."
                : "blasmux was never loaded: the program may be linked statically, be set-uid, or "
                  "clear its environment.");
}

void report_bypass(const ledger *book, const char *program, const outcome *ended, bool verifies) {
    fprintf(stderr,
            "blasmux: %s used %.1f s of CPU time, but no large work reached blasmux. Its calls may "
            "all be small, or go to a BLAS that is linked in statically, or to LAPACK "
            "routines that blasmux does not take.\n",
            program, ended->user_seconds);
    if (verifies)
        fprintf(stderr,
                "blasmux: verify: saw very little of this program: calls of %lld flops in all, "
                "which took %.3f s of its %.1f s\n",
                (long long)book->work, 1e-9 * (double)book->work_nanoseconds, ended->seconds);
}
