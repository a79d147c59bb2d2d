/* The chain of examples/chain.c, beside three ways to write it on cuBLAS. */
#include "base/numbers.h"
#include "compare.h"
#include "kernels.h"

#include <stdio.h>

enum { ORDER = 256, ELEMENTS = ORDER * ORDER };

typedef struct {
    operand a, b, c, r;
    cudaGraphExec_t graph;
} operands;

static double our_chain(void *work) {
    const operands *o = work;
    const bmx_mat a = o->a.mat, b = o->b.mat, c = o->c.mat, r = o->r.mat;
    const double start = seconds_now();
    MUST(bmx_gemm(ctx, bmx_real(1), bmx_t(a), bmx_t(b), bmx_real(0), c));
    MUST(bmx_dot(ctx, c, b, r));
    MUST(bmx_axpy(ctx, bmx_neg(bmx_at(r)), b, c));
    MUST(bmx_nrm2(ctx, c, r));
    MUST(bmx_scal(ctx, bmx_inv(bmx_at(r)), c));
    return our_seconds(start);
}

static cublasStatus_t multiply(const operands *o) {
    const double one = 1, zero = 0;
    return cublasDgemm(cublas, CUBLAS_OP_T, CUBLAS_OP_T, ORDER, ORDER, ORDER, &one, o->a.array,
                       ORDER, o->b.array, ORDER, &zero, o->c.array, ORDER);
}

static double with_host_scalars(void *work) {
    const operands *o = work;
    double *b = o->b.array, *c = o->c.array, r;
    const double start = seconds_now();
    MUST(multiply(o));
    MUST(cublasDdot(cublas, ELEMENTS, c, 1, b, 1, &r));
    MUST(cublasDaxpy(cublas, ELEMENTS, &(double){-r}, b, 1, c, 1));
    MUST(cublasDnrm2(cublas, ELEMENTS, c, 1, &r));
    MUST(cublasDscal(cublas, ELEMENTS, &(double){1 / r}, c, 1));
    return peer_seconds(start);
}

/* Five calls and no wait, as in ours. Gives whether cuBLAS took all of its own. */
static bool queue_chain(const operands *o) {
    double *b = o->b.array, *c = o->c.array, *r = o->r.array;
    bool is_queued = multiply(o) == CUBLAS_STATUS_SUCCESS;
    MUST(cublasSetPointerMode(cublas, CUBLAS_POINTER_MODE_DEVICE));
    is_queued &= cublasDdot(cublas, ELEMENTS, c, 1, b, 1, r) == CUBLAS_STATUS_SUCCESS;
    subtract_multiple(stream, ELEMENTS, r, b, c);
    is_queued &= cublasDnrm2(cublas, ELEMENTS, c, 1, r) == CUBLAS_STATUS_SUCCESS;
    divide(stream, ELEMENTS, r, c);
    MUST(cublasSetPointerMode(cublas, CUBLAS_POINTER_MODE_HOST));
    return is_queued;
}

static double with_device_scalars(void *work) {
    const double start = seconds_now();
    MUST(!queue_chain(work));
    return peer_seconds(start);
}

static double with_graph(void *work) {
    const operands *o = work;
    const double start = seconds_now();
    MUST(cudaGraphLaunch(o->graph, stream));
    return peer_seconds(start);
}

static bool record_graph(operands *o) {
    cudaGraph_t graph;
    /* cuBLAS loads its kernels on first use, which is no part of the graph. */
    with_device_scalars(o);
    MUST(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed));
    const bool is_queued = queue_chain(o);
    if (cudaStreamEndCapture(stream, &graph) == cudaSuccess && is_queued &&
        cudaGraphInstantiateWithFlags(&o->graph, graph, 0) == cudaSuccess)
        return true;
    fprintf(stderr, "the chain cannot be a graph: %s\n", cudaGetErrorString(cudaGetLastError()));
    return false;
}

/* The peers share C, so it is filled with NaN for the next. */
static double check(void *work) {
    const operands *o = work;
    const double apart = distance(o->c.mat, o->c.array);
    MUST(cudaMemsetAsync(o->c.array, 0xff, ELEMENTS * sizeof(double), stream));
    MUST(cudaStreamSynchronize(stream));
    return apart;
}

void compare_chain(void) {
    operands o = {.r = random_operand(1, 1, 1)};
    o.a = random_operand(ORDER, ORDER, 1.0 / ORDER);
    o.b = random_operand(ORDER, ORDER, 1.0 / ORDER);
    o.c = random_operand(ORDER, ORDER, 1);
    const bool has_graph = record_graph(&o);
    const comparison chain = {
        "the chain, n = 256", .rounds = 201, .tolerance = 1e-12,
        .sides = {{"blasmux", our_chain, NULL},
                  {"cuBLAS, scalars on the host", with_host_scalars, check},
                  {"cuBLAS and two kernels, scalars on the device", with_device_scalars, check},
                  {"the same as a CUDA graph", has_graph ? with_graph : NULL, check}}};
    compare(&chain, &o);
}
