#include "native/request.h"

#include "mat/scalar.h"

#include <complex.h>

request new_request(const char *function, bmx_ctx *ctx, bmx_routine routine) {
    return (request){
        function, ctx, ctx ? BMX_OK : fail(BMX_ERR_ARGUMENT, "ctx is NULL"),
        .call = {routine, routine_table[routine].operation, .alpha = ONE, .beta = ONE}};
}

void require_shape(request *r, int slot, int64_t rows, int64_t cols, const char *because) {
    const bmx_operand *given = &r->call.operand[slot];
    if (cols == 1 && given->cols == 1)
        require(r, given->rows == rows, "%s has %ld elements, but must have %ld %s", r->names[slot],
                given->rows, rows, because);
    require(r, given->rows == rows && given->cols == cols,
            "%s is %ld x %ld, but must be %ld x %ld %s", r->names[slot], given->rows, given->cols,
            rows, cols, because);
}

static void check_structure(request *r, const char *name, const bmx_operand *view, int allowed) {
    static const char *const structures[] = {"general", "symmetric", "Hermitian", "triangular"};
    const char *wanted = allowed & AS_TRIANGULAR   ? "triangular: see bmx_triangular"
                         : !(allowed & AS_GENERAL) ? "symmetric or Hermitian: see bmx_symmetric"
                         : allowed & AS_MIRRORED   ? "general, symmetric or Hermitian"
                                                   : "general";
    require(r, allowed & 1 << view->structure, "%s is %s, but must be %s", name,
            structures[view->structure], wanted);
    require(r, view->packing == BMX_DENSE || allowed & (is_band(view) ? OR_BAND : OR_PACKED),
            "%s is %s, which this routine does not take", name,
            is_band(view) ? "a band" : "packed");
}

void take_mat(request *r, int slot, const char *name, const bmx_mat *mat, int allowed) {
    bmx_operand *view = &r->call.operand[slot];
    r->names[slot] = name;
    if (r->status != BMX_OK || (r->status = resolve(mat, name, &r->storages[slot], view)) != BMX_OK)
        return;
    r->members[slot] = mat->batch_count;
    check_structure(r, name, view, allowed);
    require(r, mat->batch_count == 1 || allowed & OR_BATCH,
            "%s is a batch, which this routine does not take", name);
    if ((allowed & AS_VECTOR) == AS_VECTOR) {
        require(r, view->rows == 1 || view->cols == 1, "%s is %ld x %ld, which is no vector", name,
                view->rows, view->cols);
        if (view->cols != 1)
            *view = transposed(*view);
    }
    if (allowed & OF_OWN_TYPE)
        return;
    if (!r->operand_type) {
        require(r, is_floating(view->type) || (is_half(view->type) && allowed & OR_HALF),
                "%s is %s, which %s", name, type_name(view->type),
                is_half(view->type) ? "this routine does not take: see bmx_convert"
                                    : "is no floating type");
        r->operand_type = view->type;
        r->call.type = is_half(view->type) ? BMX_F32 : view->type;
    }
    require(r, view->type == r->operand_type, "%s is %s, but the operands before it are %s", name,
            type_name(view->type), type_name(r->operand_type));
}

void take_side(request *r, bmx_side side) {
    require(r, side == BMX_LEFT || side == BMX_RIGHT, "side is %d, not BMX_LEFT or BMX_RIGHT",
            side);
    r->args.side = side;
}

void take_pair(request *r, int first, const bmx_mat *x, int second, const bmx_mat *y, int allowed) {
    const bool are_vectors = (x->rows == 1 || x->cols == 1) && (y->rows == 1 || y->cols == 1);
    take_mat(r, first, "x", x, allowed | (are_vectors ? AS_VECTOR : AS_GENERAL));
    take_mat(r, second, "y", y, allowed | (are_vectors ? AS_VECTOR : AS_GENERAL));
    require_shape(r, second, r->call.operand[first].rows, r->call.operand[first].cols, "like x");
}

void take_result(request *r, const bmx_mat *result) {
    const bmx_type type = r->call.type;
    const bool widens =
        r->call.operation == BMX_OP_DOT && type == BMX_F32 && result->type == BMX_F64;
    take_mat(r, BMX_C, "result", result, AS_GENERAL | OF_OWN_TYPE);
    require_shape(r, BMX_C, 1, 1, "to hold one number");
    require(r, widens || (is_floating(result->type) && real_type(result->type) == real_type(type)),
            "result is %s, but %s is %s", type_name(result->type), r->names[BMX_A],
            type_name(type));
}

static void take_element(request *r, int slot, const char *name, const bmx_scalar *scalar) {
    const bmx_mat source = scalar_source(scalar);
    const bmx_type type = r->call.type;
    take_mat(r, slot, name, &source, AS_GENERAL | OF_OWN_TYPE);
    require_shape(r, slot, 1, 1, "for bmx_at");
    require(r, source.type == type || source.type == real_type(type),
            "%s is %s, but the call computes in %s", name, type_name(source.type), type_name(type));
}

void take_factor(request *r, int slot, const char *name, const bmx_scalar *scalar,
                 bool must_be_real) {
    bmx_factor *factor = slot == BMX_ALPHA ? &r->call.alpha : &r->call.beta;
    const bool divides = operation_traits(&r->call)->divides;
    if (scalar->type) {
        take_element(r, slot, name, scalar);
        require(r, !must_be_real || !is_complex(scalar->type), "%s is %s, but must be real", name,
                type_name(scalar->type));
        *factor = (bmx_factor){.is_real = !is_complex(scalar->type),
                               .negate = scalar->negate,
                               .invert = scalar->invert};
        return;
    }
    require(r, scalar->im == 0 || (!must_be_real && is_complex(r->call.type)),
            "%s is (%g, %g), but must be real", name, scalar->re, scalar->im);
    double complex value = __builtin_complex(scalar->re, scalar->im);
    if (scalar->invert && !divides)
        value = scalar->im == 0 ? 1 / scalar->re : 1 / value;
    if (scalar->negate)
        value = -value;
    if (!is_double(r->call.type))
        value = (float complex)value;
    *factor =
        (bmx_factor){creal(value), cimag(value), scalar->im == 0, false, scalar->invert && divides};
}

static bool is_same_view(const bmx_operand *a, const bmx_operand *b) {
    return a->offset == b->offset && a->rows == b->rows && a->cols == b->cols && !a->structure &&
           !b->structure && !a->packing && (a->rows <= 1 || a->row_stride == b->row_stride) &&
           (a->cols <= 1 || a->col_stride == b->col_stride);
}

void check_apart(request *r, int output, int other) {
    const bmx_operand *a = &r->call.operand[output], *b = &r->call.operand[other];
    bool overlap = false;
    if (r->status != BMX_OK || r->storages[other] != r->storages[output] ||
        (operation_traits(&r->call)->in_place && !routine_table[r->call.routine].is_sparse &&
         is_same_view(a, b)))
        return;
    r->status = find_overlap(r->storages[output], a, b, &overlap);
    require(r, !overlap, "%s, which is written, overlaps %s", r->names[output], r->names[other]);
}

static void check_batch(request *r) {
    const int64_t count = r->members[BMX_C];
    bmx_operand *c = &r->call.operand[BMX_C];
    bool overlap = false;
    for (int slot = BMX_A; slot < BMX_C; slot++)
        if (has_operand(&r->call, slot) && r->members[slot] != 1)
            require(r, r->members[slot] == count, "%s is a batch of %ld, but %s of %ld",
                    r->names[slot], r->members[slot], r->names[BMX_C], count);
    if (count == 0)
        c->rows = 0;
    if (r->status == BMX_OK && count > 1)
        r->status = find_overlap(r->storages[BMX_C], c, NULL, &overlap);
    require(r, !overlap, "%s is written, but its members overlap at a stride of %ld",
            r->names[BMX_C], c->batch_stride);
}

void check_outputs(request *r) {
    bmx_operand *c = &r->call.operand[BMX_C];
    /* A unit diagonal is not stored, so a call that writes the triangle leaves it alone. */
    if (c->diag == BMX_UNIT) {
        *(c->uplo == BMX_UPPER ? &c->kl : &c->ku) = -1;
        c->diag = BMX_NON_UNIT;
    }
    check_batch(r);
    for (int output = BMX_A; output < BMX_OPERANDS && r->status == BMX_OK; output++) {
        if (!writes_operand(&r->call, output) || (output > BMX_C && !has_operand(&r->call, output)))
            continue;
        require(r, !why_read_only(r->storages[output]), "%s %s", r->names[output],
                why_read_only(r->storages[output]));
        for (int other = BMX_A; other < output; other++)
            check_apart(r, output, other);
    }
}

static bmx_routine nearest_routine(const bmx_call *given) {
    bmx_call call = *given;
    const bool conjugates = call.operand[BMX_A].conjugate || call.operand[BMX_B].conjugate;
    for (int slot = BMX_A; slot <= BMX_C; slot++)
        call.operand[slot].conjugate = false;
    if (form_of(&call) == FORM_HELPER)
        return call.routine;
    if (conjugates && (call.routine == BMX_DOT || call.routine == BMX_GER))
        return call.routine == BMX_DOT ? BMX_DOTC : BMX_GERC;
    const bmx_routine found = matching_routine(&call, form_of(&call));
    return found == BMX_NO_ROUTINE ? call.routine : found;
}

static bmx_trans trans_of(const bmx_operand *a) {
    return !runs_by_rows(a) ? BMX_NO_TRANS : a->conjugate ? BMX_CONJ_TRANS : BMX_TRANS;
}

static int64_t stride_of(const bmx_operand *x) {
    return x->cols == 1   ? x->row_stride
           : x->rows == 1 ? x->col_stride
                          : max(magnitude(x->row_stride), magnitude(x->col_stride)) + is_band(x);
}

void label_request(request *r) {
    const bmx_call *call = &r->call;
    const bmx_operand *a = &call->operand[BMX_A], *c = &call->operand[BMX_C];
    const bmx_operand *shaped =
        is_reduction(call) || call->routine == BMX_LARFG || form_of(call) == FORM_MATVEC ? a : c;
    const bmx_operand *triangle = a->structure ? a : c;
    const bool is_right = r->args.side == BMX_RIGHT;
    r->args = (bmx_args){nearest_routine(call),
                         call->type,
                         .side = is_right ? BMX_RIGHT : BMX_LEFT,
                         .uplo = (triangle->uplo == BMX_UPPER) != is_right ? BMX_UPPER : BMX_LOWER,
                         .transa = a->structure || form_of(call) == FORM_MATVEC ? BMX_NO_TRANS
                                                                                : trans_of(a),
                         .transb = trans_of(&call->operand[BMX_B]),
                         .diag = a->diag,
                         .m = is_right ? shaped->cols : shaped->rows,
                         .n = form_of(call) == FORM_VECTOR ? shaped->rows * shaped->cols
                              : is_right                   ? shaped->rows
                                                           : shaped->cols,
                         .k = is_band(a) ? a->kl + a->ku : a->cols,
                         .kl = a->kl,
                         .ku = a->ku};
    for (int slot = BMX_A; slot <= BMX_C; slot++)
        r->args.operand[slot] = argument_of(&call->operand[slot], stride_of(&call->operand[slot]));
}
