/* Numbers, views and factors. The kernels are written in what C, CUDA C and OpenCL C have in
 * common, and compiled once per element type. A prelude defines `real`, IS_COMPLEX, `wide` (the
 * most precise type at hand) and the words in capitals. */

#define KERNEL_PARAMETERS                                                                          \
    const kernel_arguments p, GLOBAL real *a, GLOBAL real *b, GLOBAL real *c,                      \
        GLOBAL const real *alpha_buffer, GLOBAL const real *beta_buffer, GLOBAL wide *scratch

/* In a real type `im` is 0, and the compiler drops the work on it. */
typedef struct {
    real re, im;
} number;

FUNCTION number make(real re, real im) {
    number z;
    z.re = re;
    z.im = IS_COMPLEX ? im : 0;
    return z;
}

FUNCTION number plus(number x, number y) {
    return make(x.re + y.re, x.im + y.im);
}

FUNCTION number minus(number x, number y) {
    return make(x.re - y.re, x.im - y.im);
}

FUNCTION number times(number x, number y) {
    if (!IS_COMPLEX)
        return make(x.re * y.re, 0);
    return make(x.re * y.re - x.im * y.im, x.re * y.im + x.im * y.re);
}

FUNCTION number times_real(real x, number y) {
    return make(x * y.re, x * y.im);
}

FUNCTION real absolute(real x) {
    return (real)fabs(x);
}

/* Smith's method: it never squares y, which could overflow or vanish. */
FUNCTION number over(number x, number y) {
    if (!IS_COMPLEX || y.im == 0)
        return make(x.re / y.re, x.im / y.re);
    /* Turning x and y by -i would spare this branch, but crashes Intel's OpenCL compiler. */
    if (absolute(y.re) < absolute(y.im)) {
        const real ratio = y.re / y.im, divisor = y.im + y.re * ratio;
        return make((x.im + x.re * ratio) / divisor, (x.im * ratio - x.re) / divisor);
    }
    const real ratio = y.im / y.re, divisor = y.re + y.im * ratio;
    return make((x.re + x.im * ratio) / divisor, (x.im - x.re * ratio) / divisor);
}

FUNCTION number conjugate(number x) {
    return make(x.re, -x.im);
}

/* Loading several elements before using any keeps the memory busy. */
enum { AT_ONCE = IS_COMPLEX ? 4 : 8 };

FUNCTION number number_at(GLOBAL const real *numbers, int64_t at) {
    return IS_COMPLEX ? make(numbers[2 * at], numbers[2 * at + 1]) : make(numbers[at], 0);
}

FUNCTION void set_number(GLOBAL real *numbers, int64_t at, number x) {
    numbers[IS_COMPLEX ? 2 * at : at] = x.re;
    if (IS_COMPLEX)
        numbers[2 * at + 1] = x.im;
}

FUNCTION int is_stored(const kernel_view *view, int64_t i, int64_t j) {
    return i - j <= view->kl && j - i <= view->ku;
}

FUNCTION int64_t index_of(const kernel_view *view, int64_t i, int64_t j) {
    int64_t index = view->offset + i * view->row_stride + j * view->col_stride;
    if (view->row_bend | view->col_bend)
        index += view->row_bend * (i * (i - 1) / 2) + view->col_bend * (j * (j - 1) / 2);
    return index;
}

FUNCTION int64_t place_of(const kernel_view *view, int64_t i, int64_t j) {
    return (IS_COMPLEX ? 2 : 1) * index_of(view, i, j);
}

FUNCTION number load(GLOBAL const real *buffer, const kernel_view *view, int64_t i, int64_t j) {
    const number x = number_at(buffer, index_of(view, i, j));
    return view->conjugate ? conjugate(x) : x;
}

FUNCTION void store(GLOBAL real *buffer, const kernel_view *view, int64_t i, int64_t j, number x) {
    set_number(buffer, index_of(view, i, j), view->conjugate ? conjugate(x) : x);
}

/* Of the whole matrix that A stands for. */
FUNCTION number entry(const kernel_arguments *p, GLOBAL const real *a, int64_t i, int64_t j) {
    const int is_hermitian = p->a_structure == IS_HERMITIAN;
    if (i == j && (p->a_is_unit || is_hermitian))
        return make(p->a_is_unit ? 1 : load(a, &p->a, i, i).re, 0);
    if (is_stored(&p->a, i, j))
        return load(a, &p->a, i, j);
    if (!(is_hermitian || p->a_structure == IS_SYMMETRIC) || !is_stored(&p->a, j, i))
        return make(0, 0);
    return is_hermitian ? conjugate(load(a, &p->a, j, i)) : load(a, &p->a, j, i);
}

typedef struct {
    number value;
    int is_real, divides;
} factor;

FUNCTION real from_bits(int64_t bits) {
    union {
        int64_t bits;
        real value;
    } both;
    both.bits = bits;
    return both.value;
}

FUNCTION factor read_factor(GLOBAL const real *buffer, const kernel_factor *given) {
    factor f;
    f.is_real = !IS_COMPLEX || (given->flags & FACTOR_REAL) != 0;
    f.divides = (given->flags & FACTOR_INVERT) != 0;
    f.value = make(from_bits(given->re), from_bits(given->im));
    if (given->flags & FACTOR_STORED)
        f.value = make(buffer[given->offset], f.is_real ? 0 : buffer[given->offset + 1]);
    if (given->flags & FACTOR_CONJUGATE)
        f.value = conjugate(f.value);
    if (given->flags & FACTOR_NEGATE)
        f.value = times_real(-1, f.value);
    f.is_real |= f.value.re == 1 && f.value.im == 0;
    return f;
}

FUNCTION int is_zero(factor f) {
    return !f.divides && f.value.re == 0 && f.value.im == 0;
}

FUNCTION int is_one(factor f) {
    return f.value.re == 1 && f.value.im == 0;
}

FUNCTION number multiplied(factor f, number x) {
    return f.is_real ? times_real(f.value.re, x) : times(f.value, x);
}

FUNCTION number scaled(factor f, number x) {
    return f.divides ? over(x, f.value) : multiplied(f, x);
}

FUNCTION number value_of(factor f) {
    return f.divides ? over(make(1, 0), f.value) : f.value;
}

/* C(i, j) = term + beta C(i, j), by BLAS's rules for a zero beta and a Hermitian diagonal. */
FUNCTION void update(const kernel_arguments *p, GLOBAL real *c, int64_t i, int64_t j, number term,
                     factor beta) {
    if (!is_zero(beta))
        term = plus(term, scaled(beta, load(c, &p->c, i, j)));
    if (p->c_structure == IS_HERMITIAN && i == j)
        term.im = 0;
    store(c, &p->c, i, j, term);
}

/* C(i, j) = alpha sum + beta C(i, j). A zero alpha hides the sum. */
FUNCTION void finish_sum(const kernel_arguments *p, GLOBAL real *c, int64_t i, int64_t j,
                         number sum, factor alpha, factor beta) {
    if (!is_zero(alpha) || !is_one(beta))
        update(p, c, i, j, is_zero(alpha) ? make(0, 0) : scaled(alpha, sum), beta);
}

/* Where a thread starts in the rows x cols elements, and in which member of the batch. */
typedef struct {
    int64_t row, col, member;
} share;

/* A thread with nothing to do starts past the last column. */
FUNCTION share share_of(const kernel_arguments *p) {
    /* Threads are counted in 32 bits, which divide several times faster. */
    const unsigned thread = (unsigned)THREAD, line = thread / (unsigned)p->row_threads;
    share mine;
    mine.row = thread % (unsigned)p->row_threads;
    mine.col = line % (unsigned)p->col_threads;
    mine.member = line / (unsigned)p->col_threads;
    if (mine.member >= p->members) {
        mine.col = p->cols;
        mine.member = 0;
    }
    return mine;
}

FUNCTION GLOBAL real *member_of(GLOBAL real *buffer, const kernel_view *view, share mine) {
    return mine.member ? buffer + (IS_COMPLEX ? 2 : 1) * mine.member * view->batch_stride : buffer;
}

/* Runs the statement that follows for each element of a thread's share. */
#define FOR_EACH_ELEMENT(p, mine, i, j)                                                            \
    for (int64_t j = (mine).col; (j) < (p).cols; (j) += (p).col_threads)                           \
        for (int64_t i = (mine).row; (i) < (p).rows; (i) += (p).row_threads)
