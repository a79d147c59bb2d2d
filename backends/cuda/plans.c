/* cuBLAS takes longer to choose a kernel for a small gemm than the kernel takes to run. Through
 * cuBLASLt we ask once for each shape, and keep the answer. */
#include "cuda/loader.h"

#include <stdlib.h>
#include <string.h>

/* Narrower products get kernels of cuBLAS's own, and larger ones hide the choice. */
enum { MIN_SIDE = 32, MAX_SIDE = 768 };
/* With less work or alignment than cuBLAS allows for, cuBLASLt chooses slower kernels. */
enum { PLANS = 16, MAX_WORK_BYTES = 32 << 20, FULL_ALIGNMENT = 256 };

/* All that the choice depends on. It has no padding, so that it compares as bytes. */
typedef struct {
    int64_t m, n, k, ld[BMX_ARRAYS];
    bmx_type type;
    uint32_t trans[2], alignment[BMX_ARRAYS];
} gemm_shape;

typedef struct {
    gemm_shape shape;
    cublasLtMatmulDesc_t product;
    cublasLtMatrixLayout_t layouts[BMX_ARRAYS];
    cublasLtMatmulHeuristicResult_t kernel;
    bool has_kernel;
} plan;

struct gemm_plans {
    plan of[PLANS];
    int oldest;
    void *work; /* for sums that are split along k */
    size_t work_bytes;
};

gemm_plans *new_plans(void) {
    return has_cublaslt && !may_lower_precision() ? calloc(1, sizeof(gemm_plans)) : NULL;
}

static bool is_small(int64_t side) {
    return MIN_SIDE <= side && side <= MAX_SIDE;
}

static gemm_shape shape_of(const bmx_args *args) {
    gemm_shape shape = {args->m, args->n, args->k, .type = args->type,
                        .trans = {args->transa != BMX_NO_TRANS, args->transb != BMX_NO_TRANS}};
    for (int slot = BMX_A; slot <= BMX_C; slot++) {
        const uint32_t address = (uint32_t)(uintptr_t)argument_address(args, slot) | FULL_ALIGNMENT;
        shape.ld[slot] = args->operand[slot].ld;
        shape.alignment[slot] = address & -address;
    }
    return shape;
}

static bool describe_product(plan *p) {
    const gemm_shape *s = &p->shape;
    const cudaDataType type = cuda_type(s->type);
    const int64_t sides[BMX_ARRAYS][2] = {{s->m, s->k}, {s->k, s->n}, {s->m, s->n}};
    const int32_t transa = s->trans[0] ? CUBLAS_OP_T : CUBLAS_OP_N,
                  transb = s->trans[1] ? CUBLAS_OP_T : CUBLAS_OP_N;
    for (int slot = BMX_A; slot <= BMX_C; slot++) {
        const bool turns = slot < BMX_C && s->trans[slot];
        if (cublaslt.MatrixLayoutCreate(&p->layouts[slot], type, (uint64_t)sides[slot][turns],
                                        (uint64_t)sides[slot][!turns], s->ld[slot]))
            return false;
    }
    const cublasComputeType_t sums = is_double(s->type) ? CUBLAS_COMPUTE_64F : CUBLAS_COMPUTE_32F;
    return !cublaslt.MatmulDescCreate(&p->product, sums, type) &&
           !cublaslt.MatmulDescSetAttribute(p->product, CUBLASLT_MATMUL_DESC_TRANSA, &transa,
                                            sizeof transa) &&
           !cublaslt.MatmulDescSetAttribute(p->product, CUBLASLT_MATMUL_DESC_TRANSB, &transb,
                                            sizeof transb);
}

static bool choose_kernel(cublasLtHandle_t handle, plan *p) {
    static const cublasLtMatmulPreferenceAttributes_t alignments[] = {
        CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES,
        CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES};
    const uint64_t work_bytes = MAX_WORK_BYTES;
    cublasLtMatmulPreference_t limits;
    int found = 0;
    if (cublaslt.MatmulPreferenceCreate(&limits))
        return false;
    cublasStatus_t result = cublaslt.MatmulPreferenceSetAttribute(
        limits, CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, &work_bytes, sizeof work_bytes);
    /* D, the output, is C. */
    for (int at = BMX_A; !result && at <= BMX_C + 1; at++)
        result = cublaslt.MatmulPreferenceSetAttribute(
            limits, alignments[at], &p->shape.alignment[at < BMX_C ? at : BMX_C], sizeof(uint32_t));
    if (!result)
        result = cublaslt.MatmulAlgoGetHeuristic(handle, p->product, p->layouts[BMX_A],
                                                 p->layouts[BMX_B], p->layouts[BMX_C],
                                                 p->layouts[BMX_C], limits, 1, &p->kernel, &found);
    cublaslt.MatmulPreferenceDestroy(limits);
    return !result && found == 1 && !p->kernel.state;
}

static const plan *plan_for(gemm_plans *plans, cublasLtHandle_t handle, gemm_shape shape) {
    for (const plan *p = plans->of; p < plans->of + PLANS; p++)
        if (memcmp(&p->shape, &shape, sizeof shape) == 0)
            return p;
    plan *p = &plans->of[plans->oldest];
    plans->oldest = (plans->oldest + 1) % PLANS;
    for (int slot = BMX_A; slot <= BMX_C && p->layouts[slot]; slot++)
        cublaslt.MatrixLayoutDestroy(p->layouts[slot]);
    if (p->product)
        cublaslt.MatmulDescDestroy(p->product);
    *p = (plan){.shape = shape};
    p->has_kernel = describe_product(p) && choose_kernel(handle, p);
    return p;
}

/* It grows by doubling, since freeing waits for the whole device. */
static bool has_work_for(gemm_plans *plans, size_t bytes) {
    if (bytes <= plans->work_bytes)
        return true;
    size_t wanted = 1 << 20;
    void *work;
    while (wanted < bytes)
        wanted *= 2;
    if (cudaMalloc(&work, wanted) != cudaSuccess) {
        cudaGetLastError();
        return false;
    }
    cudaFree(plans->work);
    plans->work = work;
    plans->work_bytes = wanted;
    return true;
}

cublasStatus_t run_planned(bmx_queue *queue, const bmx_args *args) {
    gemm_plans *plans = queue->plans;
    if (!plans || args->routine != BMX_GEMM || is_complex(args->type) || !is_small(args->m) ||
        !is_small(args->n) || !is_small(args->k))
        return CUBLAS_STATUS_NOT_SUPPORTED;
    /* NVIDIA's manual allows this cast. */
    const cublasLtHandle_t handle = (cublasLtHandle_t)queue->cublas;
    const plan *p = plan_for(plans, handle, shape_of(args));
    if (!p->has_kernel || !has_work_for(plans, p->kernel.workspaceSize))
        return CUBLAS_STATUS_NOT_SUPPORTED;
    const float singles[] = {(float)args->alpha.re, (float)args->beta.re};
    const bool is_wide = is_double(args->type);
    void *c = argument_address(args, BMX_C);
    return cublaslt.Matmul(handle, p->product, is_wide ? (const void *)&args->alpha.re : singles,
                           argument_address(args, BMX_A), p->layouts[BMX_A],
                           argument_address(args, BMX_B), p->layouts[BMX_B],
                           is_wide ? (const void *)&args->beta.re : singles + 1, c,
                           p->layouts[BMX_C], c, p->layouts[BMX_C], &p->kernel.algo, plans->work,
                           p->kernel.workspaceSize, queue->stream);
}
