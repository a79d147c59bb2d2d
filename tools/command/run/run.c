/* blasmux run: an unmodified program over blasmux. */
#include "run/run.h"

#include "base/text.h"
#include "device/catalog.h"
#include "private.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    char *trace, *profile; /* the files' names, or NULL */
    bool prints_profile, verifies, leaves_lapack;
} run_options;

static void set_backends(const char *variable, const char *list) {
    const char *first;
    if (bmx_private_member(list, 0, &first) != BMX_OK)
        refuse("%s", bmx_error());
    setenv(variable, list, 1);
}

static void set_precisions(const char *list) {
    if (bmx_private_check_precisions(list) != BMX_OK)
        refuse("--emulate: %s", bmx_error());
    setenv("BLASMUX_EMULATE", list, 1);
}

/* The library takes such a variable as unset. */
static bool is_blank(const char *value) {
    return !value || !value[strspn(value, " \t\n\v\f\r")];
}

/* Most options are the library's variables, and are set here. */
static run_options read_options(int argc, char **argv) {
    static const struct option options[] = {
        {"backend", required_argument, NULL, 'b'},      {"strict", no_argument, NULL, 's'},
        {"no-lapack", no_argument, NULL, 'l'},          {"verify", optional_argument, NULL, 'v'},
        {"verify-every", required_argument, NULL, 'e'}, {"trace", required_argument, NULL, 't'},
        {"profile", optional_argument, NULL, 'p'},      {"keep", no_argument, NULL, 'k'},
        {"emulate", required_argument, NULL, 'm'},      {NULL, 0, NULL, 0}};
    run_options given = {0};
    bool samples = false;
    for (int option; (option = next_option(argc, argv, "+", options)) != -1;) {
        const char *value = optarg ? optarg : "";
        if (option == 'b')
            set_backends("BLASMUX_BACKEND", value);
        else if (option == 's')
            setenv("BLASMUX_STRICT", "1", 1);
        else if (option == 'k')
            setenv("BLASMUX_KEEP", "1", 1);
        else if (option == 'm')
            set_precisions(value);
        else if (option == 'l')
            given.leaves_lapack = setenv("BLASMUX_LAPACK", "0", 1) == 0;
        else if (option == 'v')
            set_backends("BLASMUX_VERIFY", is_blank(value) ? host_backend_name() : value);
        else if (option == 'e' && integer_option("--verify-every", value, 1, INT32_MAX))
            samples = setenv("BLASMUX_VERIFY_EVERY", value, 1) == 0;
        else if (option == 't')
            given.trace = optarg;
        else if (option == 'p' && optarg)
            given.profile = trim(optarg);
        else if (option == 'p')
            given.prints_profile = true;
    }
    if (optind == argc)
        refuse("name a program, as in: blasmux run -- python script.py");
    if (samples && is_blank(getenv("BLASMUX_VERIFY")))
        setenv("BLASMUX_VERIFY", host_backend_name(), 1);
    given.verifies = !is_blank(getenv("BLASMUX_VERIFY"));
    return given;
}

static int run(int argc, char **argv) {
    reserve_standard_streams();
    const run_options given = read_options(argc, argv);
    const char *program = argv[optind];
    if (given.trace)
        arrange_trace(given.trace);
    FILE *profile = given.profile ? open_profile(given.profile) : NULL;
    ledger *book = share_ledger();
    book->wants_profile = given.prints_profile || profile;
    book->reports_verified = given.verifies;
    arrange_preload(!given.leaves_lapack);

    const outcome ended = run_to_end(argv + optind);

    report_signal(program, ended.status);
    if (!book->was_called)
        report_silence(book, program);
    else if (given.prints_profile)
        print_profile(book);
    if (profile)
        save_profile(book, profile, given.profile);
    if (book->was_called && book->wants_profile)
        explain_time(book, &ended);
    const bool is_sound = !given.verifies || report_verification(book);
    if (was_bypassed(book, &ended, sysconf(_SC_NPROCESSORS_ONLN)))
        report_bypass(book, program, &ended, given.verifies);
    const int status = pass_on_status(ended.status);
    return status == 0 && !is_sound ? EXIT_FAILURE : status;
}

const subcommand run_command = {
    "run", "run an unmodified program over blasmux",
    "usage: blasmux run [OPTION...] -- PROGRAM [ARGUMENT...]\n\n"
    "Runs a dynamically linked program with its BLAS and LAPACK calls going through blasmux, and\n"
    "passes on signals and its exit status.\n\n"
    "  --backend LIST      as BLASMUX_BACKEND: cpu, cuda, opencl:gpu, auto...\n"
    "  --strict            as BLASMUX_STRICT: abort where a call would fall back to the CPU\n"
    "  --no-lapack         as BLASMUX_LAPACK=0: leave LAPACK with the program's own library\n"
    "  --keep              as BLASMUX_KEEP=1: keep unchanged matrices on the device between calls\n"
    "  --emulate LIST      as BLASMUX_EMULATE: large products in f32, f64 or both may run on\n"
    "                      lower-precision units, within the usual error bound\n"
    "  --verify[=BACKEND]  repeat each call there (default cpu) and report differences; exits\n"
    "                      with 1 on a difference, or if nothing was compared\n"
    "  --verify-every K    verify only every K-th call\n"
    "  --trace FILE        as BLASMUX_TRACE: append a line of JSON per call; %p is the process id\n"
    "  --profile           print calls, time, GFLOP/s and bytes moved per routine and backend,\n"
    "                      their shares of the wall time, and why large calls stayed on the CPU\n"
    "  --profile=FILE      write those rows to FILE as JSON lines, and print their totals\n\n"
    "example: blasmux run --backend cuda --verify -- python script.py\n",
    run};
