/* Where LAPACK's algorithms find their matrices, and the BLAS that they call on them. One algorithm
 * thus serves a matrix on a device, one that is streamed through it, and its own panels on the CPU.
 *
 * The first failure sticks in `status`, and later calls do nothing. */
#ifndef LAPACK_ENGINE_H
#define LAPACK_ENGINE_H

#include "dispatch/recover.h"
#include "execute/execute.h"
#include "routine/lapack.h"

#include <complex.h>

typedef enum {
    ON_HOST,
    STREAMED, /* they are on the host, and the device computes */
    RESIDENT  /* they are on the device, but for pivots, which are always on the host */
} placement;

enum { MAX_DEFERRED = 3 };

typedef struct {
    placement where;
    queue *queue, *host; /* the first is the device's */
    bmx_status status;

    /* While it is streamed. The task may be NULL. */
    task *task;
    memory_budget budget;
    bool has_written; /* so that the call cannot start again */

    bool defers;
    int deferred_count;
    bmx_call deferred[MAX_DEFERRED];
} engine;

/* `q` may be the host's too. */
engine engine_for(queue *q, queue *host, placement where, task *t);

static inline engine host_engine(const engine *e) {
    return engine_for(e->host, e->host, ON_HOST, NULL);
}

static inline void note_status(engine *e, bmx_status status) {
    e->status = e->status == BMX_OK ? status : e->status;
}

/* The widest panel for this engine. */
int64_t block_width(const engine *e);

/* To run out of memory half-way would lose the matrix, so this finds room for the engine's
 * workspaces first. */
bmx_status find_room(const engine *e, const bmx_call *call);
/* The part of that in which a spectral call does its work. */
int64_t copies_bytes(const bmx_call *call);

/* c = alpha a b + beta c */
void multiply(engine *e, double alpha, bmx_operand a, bmx_operand b, double beta, bmx_operand c);
/* c = alpha a + beta c. An operand whose factor is 0 is not read. */
void combine(engine *e, double complex alpha, bmx_operand a, double complex beta, bmx_operand c);
/* c = c - a b^H - b a^H, in the triangle that the Hermitian c stores */
void subtract_pair(engine *e, bmx_operand a, bmx_operand b, bmx_operand c);
/* c = alpha a a^H + beta c, in that triangle of c */
void add_gram(engine *e, double alpha, bmx_operand a, double beta, bmx_operand c, bmx_uplo uplo);
/* c = alpha t c, and c = alpha inverse(t) c */
void multiply_by_triangle(engine *e, double alpha, bmx_operand t, bmx_operand c);
void solve_triangle(engine *e, double alpha, bmx_operand t, bmx_operand c);
/* These two write what `to` stores. */
void copy_block(engine *e, bmx_operand from, bmx_operand to);
void fill_block(engine *e, double diagonal, bmx_operand to);
/* Swaps rows i and pivots(i), for each i in turn. */
void swap_rows(engine *e, bmx_operand c, bmx_operand pivots, bool is_backward);

/* `kind` is BMX_LANGE_MAX or another of those. NaN if an element is. It waits. */
double matrix_norm(engine *e, bmx_routine kind, bmx_operand a);

/* A general matrix by columns, which lasts as long as `w`. */
bmx_operand borrow(engine *e, workspace *w, bmx_type type, int64_t rows, int64_t cols);
/* The same on the host, whatever the engine. */
bmx_operand borrow_on_host(engine *e, workspace *w, bmx_type type, int64_t rows, int64_t cols);

/* Between the engine and a view on the host that is by columns and not conjugated. What the first
 * view stores is copied. `fetch` waits, and then queues the calls that were deferred. */
void fetch(engine *e, bmx_operand from, bmx_operand to);
void put(engine *e, bmx_operand from, bmx_operand to);
/* Queues y = a x for x on the host, and gives y. `room` has two columns, as long as either. */
bmx_operand multiply_from_host(engine *e, bmx_operand a, bmx_operand x, bmx_operand room);

/* Look-ahead. Gives how many columns to update before the others: `next`, the width of the next
 * panel, or 0 where nothing would overlap. */
int64_t columns_ahead(const engine *e, int64_t next);
/* With columns ahead, the calls from here to the next fetch wait for it. So the device works on
 * them while the host has the panel. */
void defer_the_rest(engine *e, int64_t ahead);
void queue_deferred(engine *e);

#endif
