/* Which inputs we take. On the others LAPACKs differ, or scale the problem first, so the program's
 * own gets them and answers as it always did. */
#ifndef LAPACK_SCREEN_H
#define LAPACK_SCREEN_H

#include "routine/lapack.h"

/* Whether each input, on the host, is finite and has its largest element far from overflow and
 * underflow. One of zeros passes, unless it is gels's matrix. */
bool is_well_scaled(const lapack_call *call);
static inline int well_scaled_exponent(bmx_type type) {
    return is_double(type) ? 900 : 90;
}

bool is_well_scaled_number(double size, bmx_type type);

#endif
