#include "observe/observe.h"

#include "base/fork.h"
#include "base/settings.h"
#include "base/text.h"
#include "letters.h"
#include "routine/call.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static ledger own, *shared;
static bool is_forked, observes;
static _Atomic int trace_file = -1;
static atomic_bool must_open_trace;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* A child of fork whose file name has no %p gets ".PID" added, so that the two do not mix. */
static int open_named(const char *variable, const char *pattern, int flags) {
    char path[PATH_MAX + 32];
    size_t length = 0;
    for (const char *at = pattern; *at && length < PATH_MAX; at++)
        if (at[0] == '%' && at[1] == 'p' && ++at)
            length += (size_t)snprintf(path + length, 16, "%d", getpid());
        else
            path[length++] = *at;
    const bool needs_suffix =
        is_forked && !strstr(pattern, "%p") && strncmp(pattern, "/dev/", 5) != 0;
    path[length] = '\0';
    if (needs_suffix)
        snprintf(path + length, 16, ".%d", getpid());
    const int file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC | flags, 0666);
    if (file < 0)
        notice("%s: cannot write %s: %s", variable, path, strerror(errno));
    return file;
}

static void hold_observers(void) {
    pthread_mutex_lock(&lock);
}

static void release_observers(bool is_child) {
    if (is_child) {
        is_forked = true;
        memset(&own, 0, sizeof own);
        if (trace_file >= 0) {
            close(atomic_exchange(&trace_file, -1));
            must_open_trace = true;
        }
    }
    pthread_mutex_unlock(&lock);
}

static void map_shared_ledger(void) {
    const char *path = the_settings()->ledger;
    const int file = path ? open(path, O_RDWR | O_CLOEXEC) : -1;
    struct stat status;
    if (file < 0)
        return;
    if (fstat(file, &status) == 0 && status.st_size == sizeof *shared) {
        void *mapped = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
        shared = mapped == MAP_FAILED ? NULL : mapped;
    }
    close(file);
}

ledger *the_ledger(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, map_shared_ledger);
    return shared ? shared : &own;
}

__attribute__((constructor)) static void note_loading(void) {
    /* A child that is forked before the first call needs files of its own too. */
    on_fork(FORK_OBSERVERS, hold_observers, release_observers);
    /* So that `blasmux run` can tell a program that never loaded us from one that made no call. */
    if (secure_getenv("BLASMUX_PRIVATE_LEDGER"))
        the_ledger()->was_loaded = true;
}

static void start_observing(void) {
    const settings *given = the_settings();
    the_ledger()->was_called = true;
    must_open_trace = given->trace != NULL;
    observes = given->trace || given->profile || given->verify || the_ledger()->wants_profile;
}

bool is_observing(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_observing);
    return observes;
}

observation observe_start(void) {
    return (observation){seconds_now(), thread_traffic()};
}

void put_arguments(FILE *file, const bmx_call *call, const char *format, const char *quote) {
    const routine_row *row = &routine_table[call->routine];
    if (call->layout) {
        fprintf(file, format, "layout");
        fprintf(file, "%s%s%s", quote, call->layout == BMX_ROW_MAJOR ? "row" : "col", quote);
    }
    for (const argument *arg = row->args; *arg != ARG_END; arg++) {
        const long long value = argument_value(call, *arg);
        if (*arg > ARG_BATCH && *arg < ARG_LDA)
            continue;
        fprintf(file, format, argument_name(row, *arg));
        if (*arg <= ARG_DIAG)
            fprintf(file, "%s%s%s", quote, letter_of((int)value), quote);
        else
            fprintf(file, "%lld", value);
    }
}

static void put_place(FILE *file, const profile_row *row) {
    fprintf(file, "{\"routine\":\"%s\",\"backend\":", row->routine);
    put_json_string(file, row->backend);
    fprintf(file, row->device < 0 ? ",\"device\":\"none\"" : ",\"device\":%d", row->device);
}

static int current_trace_file(void) {
    if (must_open_trace) {
        pthread_mutex_lock(&lock);
        if (must_open_trace)
            trace_file = open_named("BLASMUX_TRACE", the_settings()->trace, O_APPEND);
        must_open_trace = false;
        pthread_mutex_unlock(&lock);
    }
    return trace_file;
}

/* One write for a line keeps threads apart, and loses nothing if the program crashes. */
static void trace(const profile_row *row, const bmx_call *call, const char *reason, traffic moved) {
    const int file = current_trace_file();
    char text[1024];
    FILE *line = file >= 0 ? fmemopen(text, sizeof text, "w") : NULL;
    if (!line)
        return;
    const locale_t before = uselocale(plain_locale());
    put_place(line, row);
    put_arguments(line, call, ",\"%s\":", "\"");
    fprintf(line, ",\"seconds\":%.9f,\"uploaded\":%lld,\"downloaded\":%lld,\"reason\":\"%s\"}\n",
            row->seconds, (long long)moved.uploaded, (long long)moved.downloaded, reason);
    uselocale(before);
    const long length = ftell(line);
    fclose(line);
    const ssize_t written = TEMP_FAILURE_RETRY(write(file, text, (size_t)length));
    /* A write that is cut short sets no errno. */
    if (written != length && atomic_exchange(&trace_file, -1) >= 0)
        notice("BLASMUX_TRACE: the trace stops here: %s", strerror(written < 0 ? errno : ENOSPC));
}

static void record(const profile_row *row, const bmx_call *call, const char *reason,
                   traffic moved) {
    const int variant = BMX_VARIANT(call->routine, call->type);
    if (the_settings()->profile)
        ledger_add(&own, variant, row);
    if (shared && shared->wants_profile)
        ledger_add(shared, variant, row);
    trace(row, call, reason, moved);
}

void observe_end(const observation *started, const bmx_call *call, choice where) {
    const device *d = where.device;
    const traffic now = thread_traffic();
    const traffic moved = {now.uploaded - started->before.uploaded,
                           now.downloaded - started->before.downloaded};
    const profile_row row = {.routine = routine_name(call->routine, call->type),
                             .backend = d ? d->backend_name : "none",
                             .device = d ? d->index : -1,
                             .calls = 1,
                             .seconds = seconds_now() - started->start,
                             .flops = d ? flops_of(call) : 0,
                             .bytes = (double)(moved.uploaded + moved.downloaded)};
    record(&row, call, d ? where.reason : "nothing to do", moved);
}

void observe_scalar(bmx_routine routine, bmx_type type) {
    if (!is_observing())
        return;
    const profile_row row = {routine_name(routine, type), catalog[0].name, .calls = 1};
    record(&row, &(bmx_call){.routine = routine, .type = type}, "scalar", (traffic){0, 0});
    the_ledger()->skipped += the_settings()->verify != NULL;
}

static void write_profile(void) {
    const int descriptor = open_named("BLASMUX_PROFILE", the_settings()->profile, O_TRUNC);
    FILE *file = descriptor >= 0 ? fdopen(descriptor, "w") : NULL;
    if (!file)
        return;
    const profile_row *rows;
    const int count = ledger_rows(&own, &rows);
    const locale_t before = uselocale(plain_locale());
    for (const profile_row *row = rows; row < rows + count; row++) {
        put_place(file, row);
        fprintf(file, ",\"calls\":%.0f,\"seconds\":%.9f,\"gflops\":%.6g,\"bytes_moved\":%.0f}\n",
                row->calls, row->seconds, row->flops > 0 ? 1e-9 * row->flops / row->seconds : 0,
                row->bytes);
    }
    uselocale(before);
    if (fclose(file) != 0)
        notice("BLASMUX_PROFILE: the profile is incomplete: %s", strerror(errno));
}

__attribute__((destructor)) static void report_at_exit(void) {
    if (observes && the_settings()->profile)
        write_profile();
    if (observes && the_settings()->verify && !shared)
        notice("verify: %lld calls compared, %lld skipped, %lld differed", (long long)own.compared,
               (long long)own.skipped, (long long)own.differing);
}
