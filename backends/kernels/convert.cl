/* Copies between any two floating types. Half precision is done in integers, since not every
 * device has it, and so all give the same bits. */

typedef union {
    float value;
    unsigned bits;
} single;

FUNCTION float from_half(unsigned bits, int64_t type) {
    const unsigned size = bits & 0x7FFF;
    single x;
    if (type == TYPE_BF16) {
        x.bits = bits << 16;
        return x.value;
    }
    if (size < 0x400)
        x.value = (float)size * 0x1p-24f;
    else
        x.bits = (size << 13) + (size < 0x7C00 ? 0x38000000U : 0x70000000U);
    x.bits |= (bits & 0x8000) << 16;
    return x.value;
}

/* To nearest, with ties to even. */
FUNCTION unsigned shifted_down(unsigned bits, unsigned places) {
    return (bits + (1U << (places - 1)) - 1 + (bits >> places & 1)) >> places;
}

FUNCTION unsigned to_half(wide value, int64_t type) {
    single x;
    x.value = (float)value;
    /* Rounding to odd first keeps the second rounding right. */
    if (x.value != value && value == value && !(x.bits & 1))
        x.bits = (x.value > value) == (value > 0) ? x.bits - 1 : x.bits + 1;
    const unsigned sign = x.bits >> 16 & 0x8000, size = x.bits & 0x7FFFFFFF;
    /* A NaN keeps its payload, so that an element that is widened and narrowed is unchanged. */
    if (size > 0x7F800000)
        return sign | (type == TYPE_BF16 ? 0x7FC0U | size >> 16 : 0x7E00U | (size >> 13 & 0x3FF));
    if (type == TYPE_BF16)
        return sign | shifted_down(size, 16);
    if (size >= 0x47800000)
        return sign | 0x7C00;
    if (size >= 0x38800000)
        return sign | shifted_down(size - 0x38000000, 13);
    const unsigned places = 126 - (size >> 23);
    return places > 25 ? sign : sign | shifted_down((size & 0x7FFFFF) | 0x800000, places);
}

FUNCTION int64_t parts_in(int64_t type) {
    return type == TYPE_CF32 || type == TYPE_CF64 ? 2 : 1;
}

FUNCTION wide load_part(GLOBAL const real *buffer, int64_t type, int64_t at) {
    if (type == TYPE_F16 || type == TYPE_BF16)
        return from_half(((GLOBAL const unsigned short *)buffer)[at], type);
    if (type == TYPE_F32 || type == TYPE_CF32)
        return ((GLOBAL const float *)buffer)[at];
    return ((GLOBAL const wide *)buffer)[at];
}

FUNCTION void store_part(GLOBAL real *buffer, int64_t type, int64_t at, wide value) {
    if (type == TYPE_F16 || type == TYPE_BF16)
        ((GLOBAL unsigned short *)buffer)[at] = (unsigned short)to_half(value, type);
    else if (type == TYPE_F32 || type == TYPE_CF32)
        ((GLOBAL float *)buffer)[at] = (float)value;
    else
        ((GLOBAL wide *)buffer)[at] = value;
}

FUNCTION void convert_element(const kernel_arguments *p, GLOBAL const real *a, GLOBAL real *c,
                              int64_t i, int64_t j) {
    const int64_t from = parts_in(p->a_type) * index_of(&p->a, i, j);
    const int64_t to = parts_in(p->c_type) * index_of(&p->c, i, j);
    if (p->a_type == p->c_type) {
        ((GLOBAL unsigned short *)c)[to] = ((GLOBAL const unsigned short *)a)[from];
        return;
    }
    store_part(c, p->c_type, to, load_part(a, p->a_type, from));
    if (parts_in(p->c_type) == 2) {
        const wide im = parts_in(p->a_type) == 2 ? load_part(a, p->a_type, from + 1) : 0;
        store_part(c, p->c_type, to + 1, p->a.conjugate != p->c.conjugate ? -im : im);
    }
}

/* A is general. If the two types are the same, they are of half precision. */
KERNEL void convert(KERNEL_PARAMETERS) {
    const share mine = share_of(&p);
    FOR_EACH_ELEMENT(p, mine, i, j) {
        if (is_stored(&p.c, i, j))
            convert_element(&p, a, c, i, j);
    }
}
