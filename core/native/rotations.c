/* bmx_rotg and bmx_rotmg, which read their few numbers to the host and write them back. */
#include "routine/rotations.h"
#include "native/request.h"
#include "observe/observe.h"

#include <complex.h>

enum { MAX_NUMBERS = 5 };

typedef struct {
    const char *name;
    bmx_mat mat;
    bool is_real, is_written;
    int64_t length;
} part;

static void check_parts(request *r, const part *parts, int count) {
    for (int slot = 0; slot < count; slot++) {
        const part *p = &parts[slot];
        take_mat(r, slot, p->name, &p->mat, AS_VECTOR | (p->is_real ? OF_OWN_TYPE : 0));
        require_shape(r, slot, p->length, 1, "as in BLAS");
        require(r, !p->is_real || p->mat.type == real_type(r->call.type),
                "%s is %s, but must be %s", p->name, type_name(p->mat.type),
                type_name(real_type(r->call.type)));
        if (r->status == BMX_OK && p->is_written)
            require(r, !r->storages[slot]->is_read_only, "%s wraps a const array", p->name);
        for (int other = 0; other < slot; other++)
            check_apart(r, slot, other);
    }
}

static bmx_status run_parts(const part *parts, int count, void (*compute)(const bmx_operand *)) {
    double complex numbers[BMX_OPERANDS][MAX_NUMBERS];
    bmx_operand operands[BMX_OPERANDS] = {{0}};
    for (int at = 0; at < count; at++) {
        operands[at] =
            dense_operand(numbers[at], parts[at].mat.type, parts[at].length, 1, MAX_NUMBERS);
        TRY(bmx_read(parts[at].mat, BMX_COL_MAJOR, numbers[at], parts[at].mat.rows));
    }
    compute(operands);
    for (int at = 0; at < count; at++)
        if (parts[at].is_written)
            TRY(bmx_write(parts[at].mat, BMX_COL_MAJOR, numbers[at], parts[at].mat.rows));
    return BMX_OK;
}

static bmx_status run_scalar(request *r, const part *parts, int count) {
    const bool is_modified = r->call.routine == BMX_ROTMG;
    check_parts(r, parts, count);
    require(r, !is_modified || !is_complex(r->call.type), "d1 is %s, but must be real",
            type_name(r->call.type));
    TRY(r->status);
    TRY(run_parts(parts, count, is_modified ? make_modified_rotation : make_rotation));
    r->ctx->ran_on = "host";
    observe_scalar(r->call.routine, r->call.type);
    return BMX_OK;
}

bmx_status bmx_rotg(bmx_ctx *ctx, bmx_mat a, bmx_mat b, bmx_mat c, bmx_mat s) {
    const part parts[] = {{"a", a, false, true, 1},
                          {"b", b, false, true, 1},
                          {"c", c, true, true, 1},
                          {"s", s, false, true, 1}};
    request r = new_request(__func__, ctx, BMX_ROTG);
    return blame(__func__, run_scalar(&r, parts, COUNT_OF(parts)));
}

bmx_status bmx_rotmg(bmx_ctx *ctx, bmx_mat d1, bmx_mat d2, bmx_mat x1, bmx_mat y1, bmx_mat param) {
    const part parts[] = {{"d1", d1, false, true, 1},
                          {"d2", d2, false, true, 1},
                          {"x1", x1, false, true, 1},
                          {"y1", y1, false, false, 1},
                          {"param", param, false, true, MAX_NUMBERS}};
    request r = new_request(__func__, ctx, BMX_ROTMG);
    return blame(__func__, run_scalar(&r, parts, COUNT_OF(parts)));
}
