/* blasmux beside code written directly on NVIDIA's libraries, for figures.py. */
#ifndef HANDWRITTEN_COMPARE_H
#define HANDWRITTEN_COMPARE_H

#include <blasmux.h>

#include <cublas_v2.h>
#include <stdbool.h>

/* blasmux's context, and the peers' stream with a handle on it. */
extern bmx_ctx *ctx;
extern cudaStream_t stream;
extern cublasHandle_t cublas;

/* Exits unless the status, which is blasmux's or a vendor's, is 0. */
#define MUST(call) must((int)(call), #call)
void must(int status, const char *what);

typedef struct {
    const char *name;
    /* Does the work once, and gives the seconds that count. */
    double (*run)(void *work);
    /* Follows the last run. A peer's gives its result's relative distance from blasmux's. That of
     * blasmux comes first, to keep its result, and may be NULL. */
    double (*check)(void *work);
} side;

enum { MAX_SIDES = 4 };

typedef struct {
    const char *name;
    int rounds; /* odd */
    double tolerance;
    side sides[MAX_SIDES]; /* blasmux, and then its peers */
} comparison;

/* The sides take turns. Prints a line of JSON for each peer, with the medians and its check. */
void compare(const comparison *c, void *work);

/* Wait for blasmux's work, or the peer's, and give the seconds since `start`. */
double our_seconds(double start);
double peer_seconds(double start);

/* The same random doubles, of about `size`, in a Mat and in the peers' own device memory. */
typedef struct {
    bmx_mat mat;
    double *array;
} operand;

operand random_operand(int64_t rows, int64_t cols, double size);
/* Of a Mat with no padding. */
void *device_copy(bmx_mat mat);
/* From a Mat of doubles or 32-bit indices with no padding to its like in device or host memory,
 * relative and in the Frobenius norm. */
double distance(bmx_mat ours, const void *theirs);
/* Frobenius's, computed on the device. */
double norm_of(bmx_mat mat);

void compare_chain(void);
void compare_reflectors(void);
void compare_queueing(void);
void compare_level3(void);
void compare_sparse(void);
void compare_factorizations(void);

#endif
