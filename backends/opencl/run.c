/* What CLBlast may run, and running it. */
#include "opencl/vendor.h"

/* CLBlast's kernels index with 32-bit integers. */
static bool fits_32_bits(const bmx_vendor_call *call) {
    for (int slot = BMX_A; slot <= BMX_C; slot++) {
        const bmx_operand *a = &call->stored->operand[slot];
        const double span = (double)a->rows * (double)a->row_stride +
                            (double)a->cols * (double)(a->col_bend ? a->cols : a->col_stride) +
                            (double)a->batch_count * (double)a->batch_stride;
        if ((double)a->offset + span > INT32_MAX || call->args.operand[slot].ld > INT32_MAX)
            return false;
    }
    return true;
}

bool can_run(bmx_device *device, const bmx_vendor_call *call) {
    switch (call->args.routine) {
    /* A CPU has no launches to save, and takes half a minute to compile this for each type. */
    case BMX_GEMM_BATCH:
        return !device->is_cpu && fits_32_bits(call);
    /* CLBlast lacks these. */
    case BMX_RSCAL:
    case BMX_ROT:
    case BMX_ROTM:
    case BMX_DSDOT:
    case BMX_TBSV:
    case BMX_TPSV:
    case BMX_GEMV_BATCH:
    case BMX_TRSM_BATCH:
    case BMX_GEMM_F16:
    case BMX_GEMM_BF16:
    /* It overflows in nrm2, misplaces iamax, and wants too large a buffer for asum. */
    case BMX_NRM2:
    case BMX_IAMAX:
    case BMX_ASUM:
    /* Its solves invert blocks or hide a zero pivot. */
    case BMX_TRSV:
    case BMX_TRSM:
    /* It runs these as full matrices, so they take n * n steps and spread a NaN to every row. */
    case BMX_GBMV:
    case BMX_SBMV:
    case BMX_HBMV:
    case BMX_TBMV:
    case BMX_TPMV:
    case BMX_TRMV:
        return false;
    default:
        return fits_32_bits(call);
    }
}

static bool is_whole_matvec(bmx_routine routine) {
    return routine == BMX_GEMV || routine == BMX_SYMV || routine == BMX_SPMV ||
           routine == BMX_HEMV || routine == BMX_HPMV;
}

/* No table of CLBlast's gives a smaller product to the kernel that works on padded copies. */
static bool may_be_padded(const bmx_args *args) {
    return args->routine == BMX_GEMM &&
           (double)args->m * (double)args->n * (double)args->k >= 0x1p18;
}

bmx_method best_method(bmx_device *device, const bmx_vendor_call *call) {
    /* CLBlast would allocate the copies in each call, which some drivers do slowly. Asking for
     * their size is safe once a call has filled its caches. */
    if (may_be_padded(&call->args) && device->has_run[BMX_VARIANT(BMX_GEMM, call->args.type)])
        return BMX_WITH_WORKSPACE;
    /* CLBlast gives each row to one thread, which leaves a GPU waiting on its memory. */
    const bool has_long_rows = call->stored->operand[BMX_B].rows >= LARGEST_GROUP;
    return !device->is_cpu && is_whole_matvec(call->args.routine) && has_long_rows ? BMX_OUR_KERNEL
                                                                                   : BMX_AS_IT_IS;
}

/* A routine's first call, and a change of parameters, fill caches that are not safe against other
 * threads. */
static pthread_rwlock_t caches = PTHREAD_RWLOCK_INITIALIZER;

/* Takes the lock, whatever it returns. */
static bmx_status enter_clblast(bmx_device *device, const bmx_args *args, bool needs_trust) {
    if (device->has_run[BMX_VARIANT(args->routine, args->type)]) {
        pthread_rwlock_rdlock(&caches);
        if (!needs_trust || is_trusted(device, args))
            return BMX_OK;
        pthread_rwlock_unlock(&caches);
    }
    pthread_rwlock_wrlock(&caches);
    return needs_trust ? establish_trust(device, args) : BMX_OK;
}

/* A power of two, so that the shrinking products of a factorization share a few blocks. */
int64_t workspace_bytes(bmx_queue *queue, const bmx_vendor_call *call) {
    static __typeof__(CLBlastSGemmTempBufferSize) *const queries[] = {
        [BMX_F32] = CLBlastSGemmTempBufferSize,
        [BMX_F64] = CLBlastDGemmTempBufferSize,
        [BMX_CF32] = CLBlastCGemmTempBufferSize,
        [BMX_CF64] = CLBlastZGemmTempBufferSize};
    const bmx_args *args = &call->args;
    const bmx_argument *a = &args->operand[BMX_A], *b = &args->operand[BMX_B];
    const bmx_argument *c = &args->operand[BMX_C];
    size_t bytes = 0;
    pthread_rwlock_rdlock(&caches);
    queries[args->type]((CLBlastLayout)args->layout, (CLBlastTranspose)args->transa,
                        (CLBlastTranspose)args->transb, (size_t)args->m, (size_t)args->n,
                        (size_t)args->k, (size_t)a->offset, (size_t)a->ld, (size_t)b->offset,
                        (size_t)b->ld, (size_t)c->offset, (size_t)c->ld, &queue->handle, &bytes);
    pthread_rwlock_unlock(&caches);
    return bytes > 1 ? INT64_C(1) << (64 - __builtin_clzl(bytes - 1)) : 0;
}

/* The parameters may have changed since it was sized. CLBlast checks that before it writes. */
static CLBlastStatusCode call_with_workspace(bmx_queue *queue, const bmx_args *args,
                                             cl_mem workspace) {
    const CLBlastStatusCode code = call_clblast(&queue->handle, args, workspace);
    return code == CLBlastInsufficientMemoryTemp ? call_clblast(&queue->handle, args, NULL) : code;
}

static bmx_status run_clblast(bmx_queue *queue, const bmx_args *args, cl_mem workspace,
                              bool needs_trust) {
    bmx_status status = enter_clblast(queue->device, args, needs_trust);
    if (status == BMX_OK)
        status = checked("CLBlast", call_with_workspace(queue, args, workspace));
    if (status == BMX_OK)
        queue->device->has_run[BMX_VARIANT(args->routine, args->type)] = true;
    pthread_rwlock_unlock(&caches);
    return status;
}

bmx_status run_reference(bmx_queue *queue, const bmx_args *args) {
    for (int slot = BMX_A; slot <= BMX_C; slot++)
        if (args->operand[slot].ld < 0)
            return report(BMX_ERR_UNSUPPORTED,
                          "CLBlast reads out of bounds at a negative increment");
    return run_clblast(queue, args, NULL, false);
}

/* CLBlast's matrix-vector products multiply y by a beta of 0, and so keep its NaNs. */
static bool must_clear_output(const bmx_args *args) {
    return args->beta.re == 0 && args->beta.im == 0 && is_whole_matvec(args->routine);
}

bmx_status run_vendor(bmx_queue *queue, const bmx_vendor_call *call) {
    if (must_clear_output(&call->args)) {
        const bmx_call clearing = {.operation = BMX_OP_UPDATE,
                                   .type = call->args.type,
                                   .operand[BMX_C] = call->stored->operand[BMX_C]};
        const bmx_status status = run_strided(queue, &clearing);
        if (status != BMX_OK)
            return status;
    }
    return run_clblast(queue, &call->args, call->workspace, true);
}
