/* The profile of blasmux run: the totals of each routine, and where the program's time went. */
#include "run/run.h"

#include <errno.h>
#include <string.h>

/* Smaller shares are given together. */
static const double min_share = 0.005;

enum { PLACE_SIZE = LABEL_SIZE + 16 };

static const char *place_of(const char *backend, int device, char place[PLACE_SIZE]) {
    snprintf(place, PLACE_SIZE, device < 0 ? "%s" : "%s:%d", backend, device);
    return place;
}

void print_profile(const ledger *book) {
    const profile_row *rows;
    const int count = ledger_rows(book, &rows);
    char place[PLACE_SIZE];
    fprintf(stderr, "%-8s %-12s %12s %12s %10s %14s\n", "routine", "backend", "calls", "seconds",
            "GFLOP/s", "bytes moved");
    for (const profile_row *row = rows; row < rows + count; row++)
        fprintf(stderr, "%-8s %-12s %12.0f %12.6f %10.2f %14.0f\n", row->routine,
                place_of(row->backend, row->device, place), row->calls, row->seconds,
                gflops_of(row), row->bytes);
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

static void print_share(double share, const char *what) {
    fprintf(stderr, "%7.1f%%  %s\n", 100 * share, what);
}

static void print_shares(const ledger *book, double wall) {
    const profile_row *rows;
    const int count = ledger_rows(book, &rows);
    const double routing = 1e-9 * (double)book->routing_nanoseconds / wall;
    double inside = routing, small = routing < min_share ? routing : 0;
    fprintf(stderr, "\nwall time: %.3f s\n", wall);
    for (const profile_row *row = rows; row < rows + count; row++) {
        const double share = row->wall_seconds / wall;
        char place[PLACE_SIZE];
        inside += share;
        if (share < min_share)
            small += share;
        else
            fprintf(stderr, "%7.1f%%  %s on %s\n", 100 * share, row->routine,
                    place_of(row->backend, row->device, place));
    }
    if (routing >= min_share)
        print_share(routing, "choosing devices, and waiting for them to start");
    if (small >= min_share)
        print_share(small, "other routines");
    if (inside > 1)
        fputs("The shares pass 100%, since calls ran side by side.\n", stderr);
    else
        print_share(1 - inside,
                    "outside blasmux: the program itself, and LAPACK that we do not take");
}

static void print_reasons(const ledger *book, double wall) {
    if (book->reasons[0].key)
        fputs("calls of a millisecond or more that stayed on the CPU:\n", stderr);
    for (const reason_totals *r = book->reasons; r < book->reasons + LEDGER_REASONS && r->key; r++)
        fprintf(stderr, "%7.1f%%  %.0f call%s: %s\n", 100 * r->sums.wall_seconds / wall,
                r->sums.calls, r->sums.calls == 1 ? "" : "s", r->text);
}

static void print_spared(const ledger *book) {
    const profile_row *rows;
    const int count = ledger_rows(book, &rows);
    double spared = 0;
    for (const profile_row *row = rows; row < rows + count; row++)
        spared += row->spared;
    if (spared > 0)
        fprintf(stderr, "%.0f bytes were kept on a device, and not sent again\n", spared);
}

void explain_time(const ledger *book, const outcome *ended) {
    char place[PLACE_SIZE];
    print_shares(book, ended->seconds);
    print_reasons(book, ended->seconds);
    print_spared(book);
    for (const device_totals *d = book->devices; d < book->devices + LEDGER_DEVICES; d++)
        if (d->has_library)
            fprintf(stderr, "%s is %s\n", place_of(d->backend, d->device, place), d->library);
}
