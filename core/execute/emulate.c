/* Large products on lower-precision units: in single precision by our own split, which
 * backends/kernels/emulate.cl describes, and in double by the vendor's. */
#include "base/counters.h"
#include "execute/execute.h"

#include <math.h>

/* A stretch is a multiple of the tensor cores' depth. The product's border has two lines. */
enum { STRETCH_UNIT = 32, PARTS = 3, BORDER = 2, ALIGNMENT = 32 };

bool suits_emulation(const queue *q, const bmx_call *call) {
    const bmx_device_info *info = &q->device->info;
    const int64_t side = side_to_emulate(call, q->emulated);
    const int64_t forced = the_settings()->min_emulated_side;
    return forced ? side >= forced && !info->is_host
                  : emulation_gain(&info->speed, call->type, side) > 1;
}

/* Only a trace waits for the guard's verdict. */
static bmx_status read_verdict(queue *q, const bmx_operand *verdict, void *host, size_t bytes) {
    device *d = q->device;
    const size_t offset = (size_t)(verdict->offset * size_of(verdict->type));
    const bmx_region region = {verdict->buffer, offset, bytes, 1, bytes, bytes};
    TRY(device_status(d, d->backend->transfers->download(q->handle, &region, host)));
    return queue_finish(q);
}

static bmx_status clear_verdict(queue *q, bmx_operand verdict) {
    return execute_strided(
        q,
        &(bmx_call){.operation = BMX_OP_UPDATE, .type = verdict.type, .operand[BMX_C] = verdict});
}

/* Tensor cores truncate, so a sum of one sign errs in proportion to its length, where the plain
 * product errs as the root of it. This length is fitted to Hopper, where the two are then equal. */
static int64_t stretch_for(int64_t terms) {
    const double root = sqrt((double)terms);
    const double length = fmin(sqrt(8 * (double)terms), 2.25 * root + 64);
    return max(1, (int64_t)length / STRETCH_UNIT) * STRETCH_UNIT;
}

/* In real numbers: a complex product is a real one with twice the rows and twice the terms. */
typedef struct {
    int64_t rows, cols, stretch, stretches;
} split_shape;

static split_shape shape_of(const bmx_call *call) {
    const bmx_operand *c = &call->operand[BMX_C];
    const int64_t reals = is_complex(call->type) ? 2 : 1, terms = reals * call->operand[BMX_A].cols;
    const int64_t stretch = stretch_for(terms);
    return (split_shape){reals * c->rows, c->cols, stretch, divide_up(terms, stretch)};
}

typedef struct {
    workspace left, right, product;
} split_space;

static void give_split_space(const split_space *s) {
    give_workspace(&s->left);
    give_workspace(&s->right);
    give_workspace(&s->product);
}

static bool take_split_space(queue *q, const bmx_call *call, split_shape shape, split_space *s) {
    const int64_t depth = PARTS * shape.stretch * shape.stretches;
    const int64_t ld = round_up(call->operand[BMX_C].rows + BORDER, ALIGNMENT);
    const bmx_operand likes[] = {dense_operand(NULL, BMX_F16, depth, shape.rows, 0),
                                 dense_operand(NULL, BMX_F16, depth, shape.cols, 0),
                                 dense_operand(NULL, call->type, ld, shape.cols + BORDER, 0)};
    int64_t total = 0, largest = 0;
    for (const bmx_operand *like = likes; like < likes + COUNT_OF(likes); like++) {
        const int64_t bytes = pool_rounded(like->rows * like->cols * size_of(like->type));
        total += bytes;
        largest = max(largest, bytes);
    }
    return total <= pool_available(q->device) && largest <= q->device->info.largest_allocation &&
           take_spare_workspace(q, likes[0], &s->left) &&
           take_spare_workspace(q, likes[1], &s->right) &&
           take_spare_workspace(q, likes[2], &s->product);
}

static bmx_status launch(queue *q, bmx_operation operation, int64_t stretch, bmx_operand a,
                         bmx_operand b, bmx_operand c) {
    const bmx_factor length = {.re = (double)stretch, .is_real = true};
    return queue_run_kernel(q,
                            &(bmx_call){BMX_GEMM, operation, a.type, length, .operand = {a, b, c}});
}

/* Each stretch is added to the rest in single precision, rounded to nearest. */
static bmx_status multiply_parts(queue *q, split_shape shape, const split_space *s,
                                 bmx_operand sums) {
    const int64_t depth = PARTS * shape.stretch;
    for (int64_t at = 0; at < shape.stretches; at++) {
        const bmx_operand left = block_of(s->left.view, at * depth, 0, depth, shape.rows);
        const bmx_operand right = block_of(s->right.view, at * depth, 0, depth, shape.cols);
        TRY(execute_product(q, &(bmx_call){BMX_GEMM_F16,
                                           BMX_OP_MULTIPLY,
                                           BMX_F32,
                                           ONE,
                                           at ? ONE : ZERO,
                                           {transposed(left), right, sums}}));
    }
    return BMX_OK;
}

static bmx_status multiply_split(queue *q, const bmx_call *call, split_shape shape,
                                 const split_space *s) {
    const bmx_operand a = call->operand[BMX_A], b = call->operand[BMX_B], whole = s->product.view;
    const int64_t m = a.rows, n = b.cols, reals = shape.rows / m;
    const bmx_operand product = block_of(whole, 0, 0, m, n);
    const bmx_operand sums =
        dense_operand(whole.buffer, BMX_F32, shape.rows, n, reals * whole.col_stride);
    const bmx_operand corner = block_of(whole, m, n, BORDER, 1);
    TRY(launch(q, BMX_OP_SPLIT_LEFT, shape.stretch, a, block_of(whole, 0, n, m, BORDER),
               transposed(s->left.view)));
    TRY(launch(q, BMX_OP_SPLIT_RIGHT, shape.stretch, transposed(b),
               transposed(block_of(whole, m, 0, BORDER, n)), transposed(s->right.view)));
    TRY(multiply_parts(q, shape, s, sums));
    if (the_settings()->trace)
        TRY(clear_verdict(q, corner));
    TRY(launch(q, BMX_OP_UNSCALE, 0, a, b, product));
    if (the_settings()->trace) {
        float marks[2 * BORDER];
        TRY(read_verdict(q, &corner, marks, (size_t)(BORDER * size_of(corner.type))));
        count_emulation(marks[0] > 0, marks[reals] > 0);
    }
    bmx_call update = *call;
    update.operation = BMX_OP_UPDATE;
    update.operand[BMX_A] = product;
    update.operand[BMX_B] = (bmx_operand){0};
    return execute_strided(q, &update);
}

/* False, with C as it was, if there is no room. */
static bool emulate_single(queue *q, const bmx_call *given, bmx_status *status) {
    __attribute__((cleanup(give_split_space))) split_space space = {0};
    bmx_call call = *given;
    if (runs_by_rows(&call.operand[BMX_C]))
        transpose_call(&call);
    const split_shape shape = shape_of(&call);
    if (!take_split_space(q, &call, shape, &space))
        return false;
    /* A device without half precision widens the parts again. */
    const precision_set allowed = q->emulated;
    q->emulated = 0;
    *status = multiply_split(q, &call, shape, &space);
    q->emulated = allowed;
    return *status != BMX_ERR_OUT_OF_MEMORY;
}

static bmx_status multiply_by_vendor(queue *q, const bmx_vendor_call *call, bmx_operand verdict) {
    int32_t bits = 0;
    if (!the_settings()->trace)
        return queue_run_vendor(q, call);
    TRY(clear_verdict(q, verdict));
    TRY(queue_run_vendor(q, call));
    TRY(read_verdict(q, &verdict, &bits, sizeof bits));
    count_emulation(bits > 0, false);
    return BMX_OK;
}

static bool emulate_double(queue *q, const bmx_call *call, bmx_status *status) {
    const device *d = q->device;
    lowering lowered;
    lower_product(call, &lowered);
    const int64_t bytes = vendor_takes(q, &lowered) && d->backend->blas.emulation_bytes
                              ? d->backend->blas.emulation_bytes(d->handle, &lowered.vendor)
                              : 0;
    if (bytes == 0) {
        *status = execute_plain_product(q, call);
        return true;
    }
    WORKSPACE(w);
    if (!take_spare_bytes(q, bytes, &w))
        return false;
    const bmx_emulation_work work = {w.view.buffer, bytes, the_settings()->min_emulated_side > 0};
    lowered.vendor.emulation = &work;
    *status = multiply_by_vendor(q, &lowered.vendor, block_of(w.view, 0, 0, 1, 1));
    return true;
}

bmx_status execute_emulated(queue *q, const bmx_call *call) {
    const bmx_operand *a = &call->operand[BMX_A], *b = &call->operand[BMX_B];
    bmx_status status;
    if (call->operand[BMX_C].structure || is_triangular(call))
        return execute_parts(q, call, split_structure);
    /* A symmetric factor comes back as a general one, if the backend recasts it. */
    if (a->structure || !is_full(a) || !is_full(b))
        return execute_plain_product(q, call);
    if ((is_double(call->type) ? emulate_double : emulate_single)(q, call, &status))
        return status;
    /* Halves need less room, and are worth it while they are large enough. */
    bmx_call parts[MAX_PARTS];
    return a->rows * a->cols * b->cols > 1 && split(call, parts) && suits_emulation(q, parts)
               ? execute_parts(q, call, split)
               : execute_plain_product(q, call);
}
