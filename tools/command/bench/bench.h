/* blasmux bench */
#ifndef BENCH_BENCH_H
#define BENCH_BENCH_H

#include "command.h"
#include "suite/ways.h"

enum { MAX_PEERS = 7, MAX_SIZES = 64 };

typedef enum { RESIDENT, ROUND_TRIP, ZERO_COPY } mode;
typedef enum { AS_TABLE, AS_CSV, AS_JSON, AS_SVG } output_format;

typedef struct {
    bmx_args args; /* a size of -1 follows the sweep */
    int64_t offset, sizes[MAX_SIZES];
    int size_count, peer_count, repeats;
    const char *backend, *peers[MAX_PEERS], *output;
    mode mode;
    output_format format;
    double tolerance;
    bool is_overhead;
    const char *solver, *file; /* these and the next two are for sparse routines */
    int matrix, preconditioner;
} bench_request;

extern const char *const mode_names[];

bench_request parse_bench_options(int argc, char **argv);

/* The problem at one size of the sweep, shaped but not filled. Refuses what cannot be run. */
void bench_problem(const bench_request *asked, int64_t size, problem *p);

void refuse_beyond_memory(double bytes);

/* One side at one size. */
typedef struct {
    const char *routine, *side;
    int64_t size, m, n, k;
    double seconds, fastest, slowest, device_seconds; /* the first and last are medians */
    double flops, bytes;
    double speedup; /* of blasmux over this side */
    double error;   /* as a share of the bound */
    bool is_right;
} measurement;

/* Times blasmux and its peers in turn. Gives a measurement for each, blasmux's first. */
void compare_sides(const bench_request *asked, problem *p, measurement *results);
/* What blasmux adds to the smallest calls. Gives the number of measurements. */
int measure_overhead(const bench_request *asked, measurement *results);

int measure_lapack(const bench_request *asked, measurement *results);
int measure_sparse(const bench_request *asked, measurement *results);
/* Beside LAPACK's, with a report of its own. Gives whether all agreed. */
bool measure_larfg(const bench_request *asked, FILE *file);

/* Another library, whose calls to BLAS stay out of blasmux. */
void *load_peer(const char *path);

/* Which of so many sides has this turn. The order reverses each round, so that none always follows
 * the same one. */
static inline int side_at(int round, int turn, int count) {
    return round % 2 ? count - 1 - turn : turn;
}

/* Sorts the samples. */
void summarise(double *seconds, int count, measurement *result);

void write_report(FILE *file, const bench_request *asked, const measurement *results, int count);
void write_plot(FILE *file, const bench_request *asked, const measurement *results, int count);

#endif
