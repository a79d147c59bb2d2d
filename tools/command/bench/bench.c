#include "bench/bench.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static int run_sweep(const bench_request *asked, measurement *results) {
    const int sides = 1 + asked->peer_count;
    problem p;
    for (int at = 0; at < asked->size_count; at++)
        bench_problem(asked, asked->sizes[at], &p);
    for (int at = 0; at < asked->size_count; at++, results += sides) {
        bench_problem(asked, asked->sizes[at], &p);
        show_progress("size %lld: making the data", (long long)asked->sizes[at]);
        if (!fill_problem(&p, false))
            refuse("no memory for the size %lld", (long long)asked->sizes[at]);
        compare_sides(asked, &p, results);
        free_problem(&p);
        for (int which = 0; which < sides; which++)
            results[which].size = asked->sizes[at];
    }
    return sides * asked->size_count;
}

static bool measure_routine(const bench_request *asked, FILE *file) {
    static measurement results[MAX_SIZES * (1 + MAX_PEERS)];
    const routine_row *row = &routine_table[asked->args.routine];
    const int count = (asked->is_overhead         ? measure_overhead
                       : row->is_sparse           ? measure_sparse
                       : row->form == FORM_LAPACK ? measure_lapack
                                                  : run_sweep)(asked, results);
    bool are_right = true;
    write_report(file, asked, results, count);
    for (const measurement *r = results; r < results + count; r++)
        if (!r->is_right) {
            fprintf(
                stderr,
                "blasmux bench: %s's %s at size %lld is wrong: its error is %.3g of the bound\n",
                r->side, r->routine, (long long)r->size, r->error);
            are_right = false;
        }
    return are_right;
}

static int bench(int argc, char **argv) {
    /* A fallback to the CPU must not pass for a device's time. */
    setenv("BLASMUX_STRICT", "1", 1);
    const bench_request asked = parse_bench_options(argc, argv);
    /* Appending tries the path before the long work, and leaves an earlier report whole. */
    FILE *file = asked.output ? fopen(asked.output, "a") : stdout;
    if (!file)
        refuse("cannot write %s: %s", asked.output, strerror(errno));
    char *report = NULL;
    size_t size = 0;
    FILE *draft = open_memstream(&report, &size);
    const bool are_right =
        draft && (asked.args.routine == BMX_LARFG ? measure_larfg : measure_routine)(&asked, draft);
    if (!draft || fclose(draft) != 0)
        refuse("no memory for the report");
    if ((asked.output && !(file = freopen(asked.output, "w", file))) ||
        fwrite(report, 1, size, file) != size || (asked.output && fclose(file) != 0))
        refuse("cannot write %s: %s", asked.output ? asked.output : "the report", strerror(errno));
    free(report);
    return are_right ? EXIT_SUCCESS : EXIT_FAILURE;
}

const subcommand bench_command = {
    "bench", "time a routine beside the vendor's, or another BLAS",
    "usage: blasmux bench ROUTINE [OPTION...]\n"
    "       blasmux bench overhead\n"
    "       blasmux bench larfg [--size LIST] [--nb COLUMNS] [--peer LAPACK]\n"
    "       blasmux bench dense2csr|spmv|spmm|spgemm|cg|bicgstab [FILE.mtx] [OPTION...]\n\n"
    "Times a routine through blasmux and its peers in turn, and checks every result. Exits with 1 "
    "if\n"
    "one is wrong. `overhead` times the smallest calls beside the CPU library.\n\n"
    "  --backend LIST   as BLASMUX_BACKEND\n"
    "  --mode MODE      roundtrip: host arrays, transfers included (default)\n"
    "                   resident: Mats that are on the device already\n"
    "                   zerocopy: host arrays in pinned or shared memory\n"
    "  --peer PEER      may be repeated; `none` for no peer\n"
    "                   vendor: the backend's own library, called directly (default)\n"
    "                   resident: the same, with its data on the device already\n"
    "                   the path of any BLAS library, or blasmux on other backends\n"
    "                   for LAPACK's routines, a library's path (default liblapack.so.3)\n"
    "  --size LIST      such as 1000, 256,512, 64:4096 (doubling) or 100:1000:100\n"
    "  -m, -n, -k N     fix that size; --size gives the others\n"
    "  --order row|column, --side left|right, --uplo upper|lower, --diag unit|non-unit,\n"
    "  --transa, --transb none|transpose|conjugate, --kl, --ku N, --alpha, --beta 1.5-2i,\n"
    "  --lda, --ldb, --ldc, --incx, --incy, --batch, --nrhs N\n"
    "                   BLAS's arguments; a first letter is enough for a flag\n"
    "  --matrix KIND    without a file: poisson (default) or power-law, with --size rows\n"
    "  --precond NAME   for cg and bicgstab: none, or diagonal (default)\n"
    "  --offset N       start each array N elements into its buffer\n"
    "  --repeat N       samples of each peer (default 5 to 41)\n"
    "  --tolerance X    the error allowed, as a share of its bound (default 1)\n"
    "  --format FORMAT  table, csv, json or svg; --json is short for the third\n"
    "  -o, --output FILE\n\n"
    "example: blasmux bench dgemm --backend cuda --size 512:8192 --peer vendor --peer cpu\n",
    bench};
