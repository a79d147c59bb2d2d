#include "lapack/screen.h"

#include "base/ranks.h"
#include "base/thread_pool.h"

#include <math.h>
#include <string.h>

enum { PIECE_ELEMENTS = 1 << 17, MAX_PIECES = 14 };

typedef struct {
    bmx_operand a; /* its columns are contiguous */
    int64_t pieces;
    int32_t *largest; /* by piece */
} scan;

/* The top 31 bits of a size order it, with NaN above infinity. As integers they vectorize. */
static inline int32_t largest_top(const char *numbers, int64_t count, size_t size,
                                  int32_t largest) {
    for (int64_t at = 0; at < count; at++) {
        uint64_t bits = 0;
        memcpy(&bits, numbers + (size_t)at * size, size);
        /* A subnormal number must not pass for 0. */
        const int32_t top = size == 4 ? (int32_t)(bits & INT32_MAX)
                                      : (int32_t)(bits >> 32 & INT32_MAX) | ((uint32_t)bits != 0);
        largest = top > largest ? top : largest;
    }
    return largest;
}

static int32_t scan_run(const bmx_operand *a, const char *start, const char *end, int32_t largest) {
    return is_double(a->type) ? largest_top(start, (end - start) / 8, 8, largest)
                              : largest_top(start, (end - start) / 4, 4, largest);
}

static void scan_piece(const void *context, int64_t piece) {
    const scan *s = context;
    const bmx_operand *a = &s->a;
    int32_t largest = 0;
    for (int64_t j = piece; j < a->cols; j += s->pieces) {
        const char *start = host_address(a, first_row(a, j), j);
        /* The imaginary part of a Hermitian diagonal is never read. */
        if (a->structure == BMX_HERMITIAN) {
            largest = scan_run(a, start, host_address(a, j, j) + size_of(a->type) / 2, largest);
            start = host_address(a, j + 1, j);
        }
        largest = scan_run(a, start, host_address(a, end_row(a, j), j), largest);
    }
    s->largest[piece] = largest;
}

/* Of any real or imaginary part, to six digits. */
static double largest_size(bmx_operand a) {
    int32_t by_piece[MAX_PIECES], top = 0;
    const int64_t wanted = min(a.rows * a.cols / PIECE_ELEMENTS, MAX_PIECES);
    const scan s = {a.row_stride == 1 ? a : transposed(a),
                    wanted > 1 ? min(wanted, usable_cores()) : 1, by_piece};
    parallel_for(scan_piece, &s, s.pieces);
    for (int64_t piece = 0; piece < s.pieces; piece++)
        top = by_piece[piece] > top ? by_piece[piece] : top;
    const uint64_t bits = (uint64_t)top << 32;
    double wide;
    float single;
    memcpy(&wide, &bits, sizeof wide);
    memcpy(&single, &top, sizeof single);
    return is_double(a.type) ? wide : single;
}

bool is_well_scaled_number(double size, bmx_type type) {
    const double limit = ldexp(1, well_scaled_exponent(type));
    return size < limit && size > 1 / limit;
}

bool is_well_scaled(const lapack_call *call) {
    for (int slot = BMX_A; slot <= BMX_C; slot++) {
        const bmx_operand a = input_part(call, slot);
        if (!is_floating(a.type))
            continue;
        const double size = largest_size(a);
        /* We square a reflector even where its tau is 0. Those of geqrf have no element above 1. */
        if (holds_reflectors(call, slot) && size > 0x1p40)
            return false;
        if (size == 0 ? slot == BMX_A &&
                            (call->views.routine == BMX_GELS || call->views.routine == BMX_GELSD)
                      : !is_well_scaled_number(size, a.type))
            return false;
    }
    return true;
}
