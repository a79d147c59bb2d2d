/* What an element type is. generator/model.py has a row for each.
 * Part of backend.h, and like it outside the compatibility promise. */
#ifndef BLASMUX_BACKEND_TYPES_H
#define BLASMUX_BACKEND_TYPES_H

#include <blasmux/backend/tables.h>

/* That of "no type" for a value that is none. */
static inline const bmx_type_traits *type_traits(bmx_type type) {
    return &bmx_types[(size_t)type < sizeof bmx_types / sizeof *bmx_types ? type : 0];
}

/* As the public headers spell it. */
static inline const char *type_name(bmx_type type) {
    return type_traits(type)->name;
}

static inline int64_t size_of(bmx_type type) {
    return type_traits(type)->size;
}

/* One of BLAS's four types, in which calls compute. */
static inline bool is_floating(bmx_type type) {
    return type_traits(type)->kind == BMX_FLOATING_TYPE;
}

static inline bool is_half(bmx_type type) {
    return type_traits(type)->kind == BMX_HALF_TYPE;
}

static inline bool is_index(bmx_type type) {
    return type_traits(type)->kind == BMX_INDEX_TYPE;
}

static inline bool is_complex(bmx_type type) {
    return type_traits(type)->is_complex;
}

static inline bool is_double(bmx_type type) {
    return type_traits(type)->is_double;
}

static inline bmx_type real_type(bmx_type type) {
    return is_double(type) ? BMX_F64 : BMX_F32;
}

static inline bmx_type complex_type(bmx_type type) {
    return is_double(type) ? BMX_CF64 : BMX_CF32;
}

#endif
