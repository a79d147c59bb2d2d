#include "trmm.h"

#include "base/numbers.h"

static void *borrow(bmx_mat mat, bmx_access access) {
    void *memory;
    int64_t offset;
    MUST(bmx_device_memory(ctx, mat, access, &memory, &offset));
    return (char *)memory + offset * mat.element_size;
}

static cublasStatus_t trmm(bmx_type type, int n, const void *a, const void *from, void *to) {
#define ARGUMENTS(one)                                                                             \
    cublas, CUBLAS_SIDE_LEFT, CUBLAS_FILL_MODE_UPPER, CUBLAS_OP_N, CUBLAS_DIAG_NON_UNIT, n, n,     \
        &(one), a, n, from, n, to, n
    static const cuComplex one_f32 = {1, 0};
    static const cuDoubleComplex one_f64 = {1, 0};
    return type == BMX_F32    ? cublasStrmm(ARGUMENTS(one_f32.x))
           : type == BMX_F64  ? cublasDtrmm(ARGUMENTS(one_f64.x))
           : type == BMX_CF32 ? cublasCtrmm(ARGUMENTS(one_f32))
                              : cublasZtrmm(ARGUMENTS(one_f64));
}

double time_trmm_out_of_place(bmx_mat a, bmx_mat b, bmx_mat spare, int calls) {
    const void *triangle = borrow(a, BMX_READ);
    void *const pair[] = {borrow(b, BMX_WRITE), borrow(spare, BMX_WRITE)};
    MUST(bmx_wait(ctx));
    const double start = seconds_now();
    for (int at = 0; at < calls; at++)
        MUST(trmm(a.type, (int)a.rows, triangle, pair[at % 2], pair[1 - at % 2]));
    const double seconds = peer_seconds(start);
    if (calls % 2)
        MUST(bmx_copy(ctx, spare, b));
    return seconds / calls;
}
