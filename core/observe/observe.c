#include "observe/observe.h"

#include "base/fork.h"
#include "base/settings.h"
#include "base/text.h"
#include "observe/files.h"
#include "observe/trace_file.h"
#include "routine/call.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static ledger own, *shared;
static atomic_bool has_started;
static atomic_int profilers;

static void release_observers(bool is_child) {
    if (is_child) {
        note_fork();
        memset(&own, 0, sizeof own);
        forget_trace_file();
    }
}

/* Not through the_settings(): this runs at load time, and they are read at the first call. */
static void map_shared_ledger(void) {
    KEEP_ERRNO;
    const char *path = secure_getenv("BLASMUX_PRIVATE_LEDGER");
    const int file = path ? open_private(path, O_RDWR) : -1;
    struct stat status;
    if (file >= 0 && fstat(file, &status) == 0 && status.st_size == sizeof *shared) {
        void *mapped = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
        shared = mapped == MAP_FAILED ? NULL : mapped;
    }
    if (file >= 0)
        close(file);
}

ledger *the_ledger(void) {
    ONCE(map_shared_ledger);
    return shared ? shared : &own;
}

__attribute__((constructor)) static void note_loading(void) {
    /* A child that is forked before the first call needs files of its own too. */
    on_fork(FORK_OBSERVERS, &trace_lock, NULL, release_observers);
    /* So that `blasmux run` can tell a program that never loaded us from one that made no call. */
    if (the_ledger() == shared)
        shared->was_loaded = true;
}

bool is_observing(void) {
    const settings *given = the_settings();
    if (!has_started) {
        the_ledger()->was_called = true;
        has_started = true;
    }
    return given->trace || given->profile || given->verify || profilers ||
           (shared && shared->wants_profile);
}

void count_profilers(int change) {
    profilers += change;
}

const ledger *own_ledger(void) {
    return &own;
}

void observe_work(double flops, double seconds) {
    /* Past the limit, threads and processes only read the ledger's cache line. */
    if (!shared || shared->work >= AMPLE_WORK)
        return;
    /* Flops and not bytes: NumPy copies each matrix through BLAS on its way to LAPACK. */
    shared->work += (int64_t)flops;
    shared->work_nanoseconds += (int64_t)(1e9 * seconds);
}

void observe_routing(double seconds) {
    the_ledger()->routing_nanoseconds += (int64_t)(1e9 * seconds);
}

static void add_verified(ledger *book, bool is_compared, bool differs) {
    ++*(is_compared ? &book->compared : &book->skipped);
    book->differing += differs;
}

void observe_verified(bool is_compared, bool differs) {
    add_verified(&own, is_compared, differs);
    if (the_ledger() == shared)
        add_verified(shared, is_compared, differs);
}

void observe_native(void) {
    the_ledger()->uses_native = true;
}

observation observe_start(void) {
    return (observation){seconds_now(), thread_traffic()};
}

void put_arguments(FILE *file, const bmx_args *args, const char *format, const char *quote) {
    const routine_row *row = &routine_table[args->routine];
    if (args->layout) {
        fprintf(file, format, "layout");
        fprintf(file, "%s%s%s", quote, args->layout == BMX_ROW_MAJOR ? "row" : "col", quote);
    }
    for (const argument *arg = row->args; *arg != ARG_END; arg++) {
        const int64_t value = argument_value(args, *arg);
        const argument_kind kind = argument_table[*arg].kind;
        if (kind == FACTOR_ARGUMENT || kind == ARRAY_ARGUMENT || kind == LAPACK_ARGUMENT)
            continue;
        fprintf(file, format, argument_name(row, *arg));
        if (kind == FLAG_ARGUMENT)
            fprintf(file, "%s%s%s", quote, letter_of((int)value), quote);
        else
            fprintf(file, "%ld", value);
    }
}

/* One write for a line keeps threads apart, and loses nothing if the program crashes. */
static void trace(const profile_row *row, const bmx_args *args, const char *reason, traffic moved) {
    char text[1024];
    FILE *line = is_tracing() ? fmemopen(text, sizeof text, "w") : NULL;
    if (!line)
        return;
    const locale_t before = uselocale(plain_locale());
    put_place(line, row);
    put_arguments(line, args, ",\"%s\":", "\"");
    if (moved.spared)
        fprintf(line, ",\"spared\":%ld", moved.spared);
    if (moved.emulated)
        fputs(",\"emulated\":true", line);
    if (moved.redone)
        fputs(",\"redone\":true", line);
    fprintf(line, ",\"seconds\":%.9f,\"uploaded\":%ld,\"downloaded\":%ld,\"reason\":\"%s\"}\n",
            row->seconds, moved.uploaded, moved.downloaded, reason);
    uselocale(before);
    const long length = ftell(line);
    fclose(line);
    write_trace(text, (size_t)length);
}

static void record(const profile_row *row, const bmx_args *args, const char *reason,
                   traffic moved) {
    KEEP_ERRNO;
    const int variant = BMX_VARIANT(args->routine, args->type);
    if (the_settings()->profile || profilers)
        ledger_add(&own, variant, row, reason);
    if (shared && shared->wants_profile)
        ledger_add(shared, variant, row, reason);
    trace(row, args, reason, moved);
}

void observe_end(const observation *started, const task *t) {
    const bmx_args *args = t->args;
    const device *d = t->where.device;
    const traffic moved = traffic_since(started->before);
    const double seconds = seconds_now() - started->start;
    const profile_row row = {.routine = routine_name(args->routine, args->type),
                             .backend = d ? d->backend_name : "none",
                             .device = d ? d->index : -1,
                             .calls = 1,
                             .seconds = seconds,
                             .flops = d ? t->load.flops : 0,
                             .bytes = (double)(moved.uploaded + moved.downloaded),
                             .spared = (double)moved.spared,
                             .wall_seconds = t->company > 1 ? seconds / t->company : seconds,
                             .host_library = d && d->info.is_host ? d->info.library : NULL};
    record(&row, args, d ? t->where.reason : "nothing to do", moved);
}

void observe_scalar(bmx_routine routine, bmx_type type) {
    if (!is_observing())
        return;
    const profile_row row = {routine_name(routine, type), host_backend_name(), .calls = 1};
    record(&row, &(bmx_args){.routine = routine, .type = type}, "scalar", (traffic){0});
    if (the_settings()->verify)
        observe_verified(false, false);
}

static int write_rows(int file) {
    char *text = NULL;
    size_t length;
    FILE *lines = open_memstream(&text, &length);
    if (!lines)
        return errno;
    put_profile(lines, &own);
    const int error = fclose(lines) == 0 ? write_without_signals(file, text, length) : errno;
    free(text);
    return error;
}

static void write_profile(void) {
    const int file = open_output("BLASMUX_PROFILE", the_settings()->profile, NULL, O_TRUNC);
    if (file < 0)
        return;
    const int error = write_rows(file);
    if (close(file) != 0 || error)
        notice("BLASMUX_PROFILE: the profile is incomplete: %s", strerror(error ? error : errno));
}

__attribute__((destructor)) static void report_at_exit(void) {
    if (has_started && the_settings()->profile)
        write_profile();
    const bool has_verified =
        own.compared + own.skipped > 0 || (has_started && the_settings()->verify);
    if (has_verified && !(shared && shared->reports_verified))
        notice("verify: %ld calls compared, %ld skipped, %ld differed", own.compared, own.skipped,
               own.differing);
}
