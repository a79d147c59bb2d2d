/* Each probe is a call that is valid under every convention, with a result that tells them apart.
 * On the little-endian machines that we run on, a 64-bit integer starts with its low half. */
#include "binding/conventions.h"

#include "base/numbers.h"
#include "routine/routine.h"

/* As 32 bits this is 3; as 64 it is negative, and the product is 0. */
static const int64_t three_if_narrow = 3 - (INT64_C(1) << 32);
static const float single_ones[] = {1, 1, 1};
static const double double_ones[] = {1, 1, 1};

#define DOT(result, family, function, n, x)                                                        \
    ((family)->is_fortran                                                                          \
         ? ((result(*)(const void *, const void *, const void *, const void *, const void *))(     \
               function))(&(int64_t){n}, x, &(int64_t){1}, x, &(int64_t){1})                       \
         : ((result(*)(int64_t, const void *, int64_t, const void *, int64_t))(function))(n, x, 1, \
                                                                                          x, 1))

static bool returns(int variant, bool (*is_of_kind)(bmx_type)) {
    const bmx_routine routine = BMX_ROUTINE_OF(variant);
    const operand_row *result = &routine_table[routine].operand[BMX_C];
    return result->kind == KIND_RESULT &&
           is_of_kind(routine == BMX_SDSDOT ? BMX_F32 : result_type(result, BMX_TYPE_OF(variant)));
}

static bool is_single(bmx_type type) {
    return type == BMX_F32;
}

/* -1 if the library has none. */
static int first_that_returns(const bmx_family *family, bool (*is_of_kind)(bmx_type)) {
    for (int variant = 0; variant < BMX_VARIANTS; variant++)
        if (family->own[variant] && returns(variant, is_of_kind))
            return variant;
    return -1;
}

/* The first argument is a length of 0, unless it is the place for a product of length 1. */
static bool returns_by_argument(bmx_function complex_dot) {
    static const int64_t one = 1;
    /* In single precision this is (2, 2), and in double it has a real part just above 2. */
    static const uint64_t x[] = {0x4000000040000000, 0};
    uint64_t result[] = {0, 0};
    ((void (*)(void *, const void *, const void *, const void *, const void *,
               const void *))complex_dot)(result, &one, x, &one, x, &one);
    return result[0] != 0;
}

bool probe_conventions(bmx_family *family) {
    const bmx_function sdot = family->own[BMX_VARIANT(BMX_DOT, BMX_F32)];
    const bmx_function ddot = family->own[BMX_VARIANT(BMX_DOT, BMX_F64)];
    if (!sdot && (!ddot || (family->is_fortran && first_that_returns(family, is_single) >= 0)))
        return false;
    if (sdot && family->is_fortran && DOT(float, family, sdot, 3, single_ones) != 3) {
        family->returns_double = true;
        if (DOT(double, family, sdot, 3, single_ones) != 3)
            return false;
    }
    const double sum = !sdot ? DOT(double, family, ddot, three_if_narrow, double_ones)
                       : family->returns_double
                           ? DOT(double, family, sdot, three_if_narrow, single_ones)
                           : DOT(float, family, sdot, three_if_narrow, single_ones);
    const int complex_dot = family->is_fortran ? first_that_returns(family, is_complex) : -1;
    family->integer_size = sum == 3 ? 4 : 8;
    family->returns_by_argument = complex_dot >= 0 && returns_by_argument(family->own[complex_dot]);
    return sum == 3 || sum == 0;
}

bool is_usual(const bmx_family *family, const bmx_family *usual, int variant) {
    return family->integer_size == usual->integer_size &&
           !(family->returns_double && returns(variant, is_single)) &&
           !(family->returns_by_argument && returns(variant, is_complex));
}
