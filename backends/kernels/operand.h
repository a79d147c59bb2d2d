/* Operands, for backends whose buffers are addresses. */
#ifndef KERNELS_OPERAND_H
#define KERNELS_OPERAND_H

#include <blasmux/backend.h>

static inline bool has_complex_type(int type) {
    return type == BMX_CF32 || type == BMX_CF64;
}

static inline bool has_double_type(int type) {
    return type == BMX_F64 || type == BMX_CF64;
}

static inline bool has_half_type(int type) {
    return type == BMX_F16 || type == BMX_BF16;
}

static inline int64_t element_bytes(int type) {
    if (has_half_type(type))
        return 2;
    return type == BMX_F32 || type == BMX_I32 ? 4 : type == BMX_CF64 ? 16 : 8;
}

static inline void *address_of(const bmx_operand *a) {
    return (char *)a->buffer + a->offset * element_bytes(a->type);
}

#endif
