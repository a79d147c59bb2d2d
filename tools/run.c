/* blasmux run: an unmodified program over blasmux. */
#include "catalog.h"
#include "command.h"
#include "observe/ledger.h"
#include "private.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127, EXIT_SIGNAL_BASE = 128 };

static pid_t child;

static void extend_variable(const char *name, const char *value, bool goes_first) {
    const char *old = getenv(name);
    const bool has_old = old && *old;
    char *joined;
    if (asprintf(&joined, "%s%s%s", has_old && !goes_first ? old : value, has_old ? ":" : "",
                 !has_old     ? ""
                 : goes_first ? old
                              : value) < 0)
        refuse("no memory left");
    setenv(name, joined, 1);
    free(joined);
}

/* Preloaded, our symbols come before those of whatever BLAS the program has. */
static void arrange_preload(void) {
    char path[PATH_MAX];
    Dl_info library;
    if (!dladdr(bmx_version(), &library) || !realpath(library.dli_fname, path))
        refuse("cannot find libblasmux.so: %s", strerror(errno));
    if (strchr(path, ':'))
        refuse("the loader cannot preload %s, since its path has a colon", path);
    /* LD_PRELOAD splits at spaces too; LD_LIBRARY_PATH does not. */
    char *name = path;
    if (strchr(path, ' ')) {
        name = strrchr(path, '/');
        *name++ = '\0';
        extend_variable("LD_LIBRARY_PATH", path, true);
    }
    extend_variable("LD_PRELOAD", name, false);
}

/* The program's processes reach it through our descriptor, so no file is ever left behind. */
static ledger *share_ledger(void) {
    char path[64];
    const int file = memfd_create("blasmux-ledger", MFD_CLOEXEC);
    void *book = file >= 0 && ftruncate(file, sizeof(ledger)) == 0
                     ? mmap(NULL, sizeof(ledger), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
                     : MAP_FAILED;
    if (book == MAP_FAILED)
        refuse("cannot share memory with the program: %s", strerror(errno));
    snprintf(path, sizeof path, "/proc/%d/fd/%d", getpid(), file);
    setenv("BLASMUX_PRIVATE_LEDGER", path, 1);
    return book;
}

/* A terminal signals the whole group itself; pass on only what was sent to us. */
static void pass_on(int number, siginfo_t *about, void *context) {
    (void)context;
    if (about->si_code != SI_KERNEL && child > 0)
        kill(child, number);
}

static int run_to_end(char **words) {
    static const int signals[] = {SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGUSR1, SIGUSR2};
    const int error = posix_spawnp(&child, words[0], NULL, NULL, words, environ);
    if (error) {
        fprintf(stderr, "blasmux run: cannot run %s: %s\n", words[0], strerror(error));
        exit(error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN);
    }
    const struct sigaction action = {.sa_sigaction = pass_on, .sa_flags = SA_SIGINFO | SA_RESTART};
    for (size_t at = 0; at < sizeof signals / sizeof *signals; at++)
        sigaction(signals[at], &action, NULL);
    int status;
    if (waitpid(child, &status, 0) != child)
        refuse("lost track of %s: %s", words[0], strerror(errno));
    if (WIFSIGNALED(status))
        fprintf(stderr, "blasmux run: %s ended by a signal: %s\n", words[0],
                strsignal(WTERMSIG(status)));
    return WIFSIGNALED(status) ? EXIT_SIGNAL_BASE + WTERMSIG(status) : WEXITSTATUS(status);
}

static void print_profile(const ledger *book) {
    const profile_row *rows;
    const int count = ledger_rows(book, &rows);
    fprintf(stderr, "%-8s %-12s %12s %12s %10s %14s\n", "routine", "backend", "calls", "seconds",
            "GFLOP/s", "bytes moved");
    for (const profile_row *row = rows; row < rows + count; row++) {
        char place[LABEL_SIZE + 16];
        snprintf(place, sizeof place, row->device < 0 ? "%s" : "%s:%d", row->backend, row->device);
        fprintf(stderr, "%-8s %-12s %12.0f %12.6f %10.2f %14.0f\n", row->routine, place, row->calls,
                row->seconds, row->flops > 0 ? 1e-9 * row->flops / row->seconds : 0, row->bytes);
    }
}

static bool report_verification(const ledger *book) {
    fprintf(stderr, "blasmux: verify: %lld calls compared, %lld skipped, %lld differed\n",
            (long long)book->compared, (long long)book->skipped, (long long)book->differing);
    if (book->compared == 0 && book->skipped > 0)
        fputs(
            "blasmux: verify: nothing was compared. A call is not checked against the library that "
            "ran it: name different ones with --backend and --verify\n",
            stderr);
    return book->compared > 0 && book->differing == 0;
}

static void explain_silence(const ledger *book, const char *program) {
    fprintf(stderr, "blasmux: %s made no call through blasmux. %s\n", program,
            book->was_loaded
                ? "It may use no BLAS, have one linked in statically or under other names, or call "
                  "only OpenBLAS's own LAPACK, which bypasses BLAS."
                : "blasmux was never loaded: the program may be linked statically, be set-uid, or "
                  "clear its environment.");
}

static void set_backends(const char *variable, const char *list) {
    const char *first;
    if (bmx_private_member(list, 0, &first) != BMX_OK)
        refuse("%s", bmx_error());
    setenv(variable, list, 1);
}

static int run(int argc, char **argv) {
    static const struct option options[] = {{"backend", required_argument, NULL, 'b'},
                                            {"verify", optional_argument, NULL, 'v'},
                                            {"verify-every", required_argument, NULL, 'e'},
                                            {"profile", no_argument, NULL, 'p'},
                                            {NULL, 0, NULL, 0}};
    bool wants_profile = false, samples = false;
    for (int option; (option = next_option(argc, argv, "+", options)) != -1;) {
        const char *value = optarg ? optarg : "";
        if (option == 'b')
            set_backends("BLASMUX_BACKEND", value);
        else if (option == 'v')
            set_backends("BLASMUX_VERIFY", *value ? value : catalog[0].name);
        else if (option == 'e' && integer_option("--verify-every", value, 1, INT32_MAX))
            samples = setenv("BLASMUX_VERIFY_EVERY", value, 1) == 0;
        wants_profile |= option == 'p';
    }
    if (optind == argc)
        refuse("name a program, as in: blasmux run -- python script.py");
    if (samples)
        setenv("BLASMUX_VERIFY", catalog[0].name, 0);
    const char *checker = getenv("BLASMUX_VERIFY");
    const bool verifies = checker && *checker;
    ledger *book = share_ledger();
    book->wants_profile = wants_profile;
    arrange_preload();
    const int status = run_to_end(argv + optind);
    if (!book->was_called)
        explain_silence(book, argv[optind]);
    else if (wants_profile)
        print_profile(book);
    const bool is_sound = !verifies || report_verification(book);
    return status == 0 && !is_sound ? EXIT_FAILURE : status;
}

const subcommand run_command = {
    "run", "run an unmodified program over blasmux",
    "usage: blasmux run [OPTION...] -- PROGRAM [ARGUMENT...]\n\n"
    "Runs a dynamically linked program with its BLAS calls going through blasmux, and passes on "
    "its\n"
    "exit status.\n\n"
    "  --backend LIST      as BLASMUX_BACKEND: cpu, cuda, opencl:gpu, auto...\n"
    "  --verify[=BACKEND]  repeat each call there (default cpu) and report differences; exits with "
    "1\n"
    "                      on a difference, or if nothing was compared\n"
    "  --verify-every K    verify only every K-th call\n"
    "  --profile           print calls, time, GFLOP/s and bytes moved per routine and backend\n\n"
    "example: blasmux run --backend cuda --verify -- python script.py\n",
    run};
