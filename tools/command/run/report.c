/* What blasmux run says on stderr once the program has ended. */
#include "run/run.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>

/* As a shell does, it says nothing of the two signals that end programs in ordinary use. */
void report_signal(const char *program, int status) {
    if (WIFSIGNALED(status) && WTERMSIG(status) != SIGINT && WTERMSIG(status) != SIGPIPE)
        fprintf(stderr, "blasmux run: %s ended by a signal: %s\n", program,
                strsignal(WTERMSIG(status)));
}

void print_profile(const ledger *book) {
    const profile_row *rows;
    const int count = ledger_rows(book, &rows);
    fprintf(stderr, "%-8s %-12s %12s %12s %10s %14s\n", "routine", "backend", "calls", "seconds",
            "GFLOP/s", "bytes moved");
    for (const profile_row *row = rows; row < rows + count; row++) {
        char place[LABEL_SIZE + 16];
        snprintf(place, sizeof place, row->device < 0 ? "%s" : "%s:%d", row->backend, row->device);
        fprintf(stderr, "%-8s %-12s %12.0f %12.6f %10.2f %14.0f\n", row->routine, place, row->calls,
                row->seconds, gflops_of(row), row->bytes);
    }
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
                  "only OpenBLAS's own LAPACK, which bypasses BLAS."
                : "blasmux was never loaded: the program may be linked statically, be set-uid, or "
                  "clear its environment.");
}

void report_bypass(const ledger *book, const char *program, const outcome *ended, bool verifies) {
    fprintf(stderr,
            "blasmux: %s used %.1f s of CPU time, but no large work reached blasmux. Its calls may "
            "all be small, or go to a BLAS that is linked in statically, or to OpenBLAS's own "
            "LAPACK, which bypasses BLAS.\n",
            program, ended->user_seconds);
    if (verifies)
        fprintf(stderr,
                "blasmux: verify: saw very little of this program: calls of %lld flops in all, "
                "which took %.3f s of its %.1f s\n",
                (long long)book->work, 1e-9 * (double)book->work_nanoseconds, ended->seconds);
}

void save_profile(const ledger *book, FILE *file, const char *name) {
    put_profile(file, book);
    const bool has_failed = ferror(file);
    if (fclose(file) != 0 || has_failed)
        fprintf(stderr, "blasmux run: the profile in %s is incomplete: %s\n", name,
                strerror(errno));
    const profile_row *rows;
    const int count = ledger_rows(book, &rows);
    profile_row total = {0};
    for (const profile_row *row = rows; row < rows + count; row++) {
        total.calls += row->calls;
        total.seconds += row->seconds;
        total.bytes += row->bytes;
    }
    fprintf(stderr, "blasmux: profile: %.0f calls, %.6f seconds, %.0f bytes moved\n", total.calls,
            total.seconds, total.bytes);
}
