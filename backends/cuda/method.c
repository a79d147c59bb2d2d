/* Where cuBLAS's own routine is slower than a recast one. The limits were measured on an H100. */
#include "cuda/vendor.h"
#include "kernels/launch.h"

/* In place, cuBLAS works through a triangle in many small launches. */
static bmx_method trmm_method(bmx_type type, int64_t order, int64_t width) {
    static const int64_t largest_whole[] = {
        [BMX_F32] = INT64_MAX, [BMX_F64] = 2048, [BMX_CF32] = 1024, [BMX_CF64] = 1024};
    if (order < (type == BMX_F32 ? 512 : 256) || (type == BMX_CF32 && order > 4096))
        return BMX_AS_IT_IS;
    return order > largest_whole[type] && 2 * width >= order ? BMX_IN_HALVES : BMX_OUT_OF_PLACE;
}

/* cuBLAS halves the triangle too, but its smallest solves take twice as long as ours until there
 * are enough columns to fill the card. */
static bmx_method trsm_method(bmx_type type, int64_t order, int64_t width) {
    static const int64_t widest[] = {
        [BMX_F32] = 2048, [BMX_F64] = 8192, [BMX_CF32] = 2048, [BMX_CF64] = 1024};
    if (width > widest[type])
        return BMX_AS_IT_IS;
    return order > LARGEST_SOLVED_BLOCK ? BMX_IN_HALVES : BMX_OUR_KERNEL;
}

static bool gemm_beats_symm(bmx_type type, int64_t order, int64_t width) {
    const double products = (double)order * (double)order * (double)width;
    if (type == BMX_F64)
        return order >= 1024 && 2 * width >= order;
    return type != BMX_CF64 && width >= 16 && products >= (type == BMX_F32 ? 0x1p25 : 0x1p24);
}

/* cuBLAS takes longer to choose a kernel for these than ours takes to run. */
static bool is_brief_batch(const bmx_args *args) {
    const bmx_argument *c = &args->operand[BMX_C];
    const int64_t most_members = is_double(args->type) ? 512 : 1024;
    return !is_complex(args->type) && c->batch_count <= most_members &&
           args->m <= LARGEST_SMALL_PRODUCT && args->n <= LARGEST_SMALL_PRODUCT &&
           args->k <= LARGEST_SMALL_PRODUCT && args->m * args->n > 64;
}

bmx_method best_method(bmx_device *device, const bmx_vendor_call *call) {
    const bmx_args *args = &call->args;
    const int64_t order = args->side == BMX_LEFT ? args->m : args->n;
    const int64_t width = args->side == BMX_LEFT ? args->n : args->m;
    (void)device;
    switch (args->routine) {
    case BMX_TRMM:
        return trmm_method(args->type, order, width);
    case BMX_TRSM:
        return trsm_method(args->type, order, width);
    case BMX_GEMM_BATCH:
        return is_brief_batch(args) ? BMX_OUR_KERNEL : BMX_AS_IT_IS;
    case BMX_SYMM:
    case BMX_HEMM:
        return gemm_beats_symm(args->type, order, width) ? BMX_AS_GEMM : BMX_AS_IT_IS;
    default:
        return BMX_AS_IT_IS;
    }
}
