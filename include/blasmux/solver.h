/* Iterative solvers for A x = b. Their vectors and scalars stay on the device. */
#ifndef BLASMUX_SOLVER_H
#define BLASMUX_SOLVER_H

#include <blasmux/sparse.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Queues y = A x, or for a preconditioner y = inverse(M) x, on vectors of b's type. It must not
 * read y, write x, keep either, or throw. Any other status than BMX_OK ends the solve with that
 * status. */
typedef bmx_status (*bmx_apply)(bmx_ctx *ctx, bmx_mat x, bmx_mat y, void *data);

/* Passed by value, and owns nothing. The fields are private: use the functions below. */
typedef struct bmx_operator {
    const bmx_csr *csr;
    bmx_apply apply;
    void *data;
    bmx_mat dense;
    int64_t reserved[5];
} bmx_operator;

BMX_STATIC_ASSERT(sizeof(bmx_operator) == 192, "bmx_operator has a fixed size");

BMX_API bmx_operator bmx_csr_operator(const bmx_csr *a);
/* Anything that bmx_gemv takes. */
BMX_API bmx_operator bmx_dense_operator(bmx_mat a);
BMX_API bmx_operator bmx_own_operator(bmx_apply apply, void *data);

typedef int32_t bmx_preconditioner;
enum {
    BMX_PRECONDITION_NONE = 0,
    BMX_PRECONDITION_DIAGONAL = 1, /* not for an own operator, or a packed Mat */
    BMX_PRECONDITION_OWN = 2
};

/* Start from bmx_solver_defaults(), and change what you need. */
typedef struct bmx_solver_options {
    /* The goal is a residual of at most the larger of `relative` times b's norm and `absolute`. */
    double relative_tolerance, absolute_tolerance; /* 1e-6 and 0 */
    int64_t max_iterations;                        /* 1000 */
    int32_t has_guess;                             /* 0; if not 0, x holds a starting guess */
    bmx_preconditioner preconditioner;             /* BMX_PRECONDITION_DIAGONAL */
    bmx_apply precondition;                        /* for BMX_PRECONDITION_OWN */
    void *precondition_data;
    /* If not NULL, gets the method's estimate of the residual's norm at the start, as iteration 0,
     * and after each iteration, which it makes wait. x is not current meanwhile. A result other
     * than 0 stops the solve. */
    int (*callback)(int64_t iteration, double residual, void *data);
    void *callback_data;
    int64_t reserved[8];
} bmx_solver_options;

BMX_STATIC_ASSERT(sizeof(bmx_solver_options) == 128, "bmx_solver_options has a fixed size");

BMX_API bmx_solver_options bmx_solver_defaults(void);

typedef int32_t bmx_outcome;
enum {
    BMX_SOLVE_CONVERGED = 1, /* by the true residual */
    BMX_SOLVE_OUT_OF_ITERATIONS = 2,
    BMX_SOLVE_BROKE_DOWN = 3, /* the method met a zero divisor */
    BMX_SOLVE_NOT_FINITE = 4, /* x is then the last finite iterate that the solver kept */
    BMX_SOLVE_STOPPED = 5     /* by the callback */
};

typedef struct bmx_solver_result {
    bmx_outcome outcome; /* 0 if the status is not BMX_OK */
    int32_t reserved_word;
    int64_t iterations;
    double residual; /* the norm of b - A x, computed from x */
    double b_norm;
    int64_t zero_row; /* from 0, where a zero on the diagonal made the call fail; else -1 */
    int64_t reserved[3];
} bmx_solver_result;

BMX_STATIC_ASSERT(sizeof(bmx_solver_result) == 64, "bmx_solver_result has a fixed size");

/* Conjugate gradients, for a Hermitian positive definite A and preconditioner; and BiCGStab, for
 * any square A. `options` may be NULL. They wait. BMX_OK says only that *result is filled in: read
 * its outcome. A solve that diverges ends in one of the failures, with a residual far above b_norm.
 * If b is 0, so is x. Vectors that cannot fit in memory give BMX_ERR_OUT_OF_MEMORY at once. */
BMX_API bmx_status bmx_cg(bmx_ctx *ctx, bmx_operator a, bmx_mat b, bmx_mat x,
                          const bmx_solver_options *options, bmx_solver_result *result);
BMX_API bmx_status bmx_bicgstab(bmx_ctx *ctx, bmx_operator a, bmx_mat b, bmx_mat x,
                                const bmx_solver_options *options, bmx_solver_result *result);

#ifdef __cplusplus
}
#endif
#endif
