/* Calling a library by its own conventions. */
#include "cpu/callers.h"
#include "cpu/library.h"

/* A function of one vector ignores the last two arguments. */
static void call_reduction(bmx_function function, const bmx_args *args, bool is_by_argument) {
    typedef const void *any;
    void *result = argument_address(args, BMX_C);
    any x = argument_address(args, BMX_A), incx = &args->operand[BMX_A].ld;
    any y = args->operand[BMX_B].buffer ? argument_address(args, BMX_B) : NULL;
    any incy = &args->operand[BMX_B].ld;
    if (is_by_argument)
        ((void (*)(void *, any, any, any, any, any))function)(result, &args->n, x, incx, y, incy);
    else
        *(float *)result =
            (float)((double (*)(any, any, any, any, any))function)(&args->n, x, incx, y, incy);
}

/* A 64-bit integer that fits starts with its 32-bit value, so Fortran needs only one caller. */
void call_library(bmx_function function, const bmx_family *family, const bmx_args *args) {
    const bmx_routine routine = args->routine;
    const bool is_dot = routine == BMX_DOT || routine == BMX_DOTC;
    const bool returns_complex = is_dot && is_complex(args->type);
    const bool returns_single = (is_dot || routine == BMX_NRM2 || routine == BMX_ASUM) &&
                                !returns_complex && !is_double(args->type);
    if (!family->is_fortran)
        (family->integer_size == 8 ? call_cblas_64 : call_cblas)(function, args);
    else if (returns_complex ? family->returns_by_argument
                             : returns_single && family->returns_double)
        call_reduction(function, args, returns_complex);
    else
        call_fortran_64(function, args);
}
