/* LAPACK's calls on views. generator/table.py says what A, B and C are in each. */
#ifndef ROUTINE_LAPACK_H
#define ROUTINE_LAPACK_H

#include "routine/call.h"

/* The slots of the eigenvectors or U, and of V^H or geev's right vectors. */
enum { LEFT_VECTORS = BMX_ALPHA, RIGHT_VECTORS = BMX_BETA };

/* Whether it finds eigenvalues or singular values. Such a call leaves A as it is, unless its
 * vectors lie there, and writes nothing until it has all its results. */
static inline bool is_spectral(const bmx_call *call) {
    return writes_operand(call, LEFT_VECTORS);
}

/* Whether it has to find any. */
static inline bool has_vectors(const bmx_call *call) {
    return has_operand(call, LEFT_VECTORS) || has_operand(call, RIGHT_VECTORS) ||
           call->routine == BMX_GELSD;
}

/* A real geev has the real parts of its values in C, and the imaginary ones in B. Of a conjugate
 * pair the one above the real axis comes first, and their two columns hold the parts of its vector.
 */
static inline bool has_split_values(const bmx_call *call) {
    return call->routine == BMX_GEEV && !is_complex(call->type);
}

/* We have no algorithm of our own for it. */
static inline bool needs_vendor(bmx_routine routine) {
    return routine == BMX_GEEV;
}

typedef struct {
    enum { ALL_VALUES, BY_INDEX, IN_INTERVAL } range;
    int64_t first, last; /* from 1 */
    double lower, upper; /* the interval has only the second */
    double tolerance;    /* of syevr's values; gelsd's rcond */
    int itype;           /* sygvd's: A x = l B x, or 2 for A B x = l x, or 3 for B A x = l x */
} spectral_options;

/* Pivots are 64 bits wide and count from 0. Q is always on the left, and trtrs's and gels's A is
 * the matrix of the system: the other cases are the same call on transposed views. */
typedef struct {
    bmx_call views;
    bmx_trans trans; /* of getrs's A and of Q; for gecon, BMX_NO_TRANS means the 1-norm */
    /* The results. */
    int64_t info;
    double inverse_norm; /* gecon's and pocon's estimate; not finite if it overflowed */
    void *witness; /* on the host, or NULL: gets the product with the inverse that showed it */
    int64_t count; /* of syevr's values; gelsd's rank */
    const char *refusal; /* why a spectral call has no results, or NULL */
    /* The caller's own LAPACK has the call if it is refused, and has badly scaled input. */
    bool has_fallback;
    /* For a spectral call. */
    spectral_options options;
    const struct cpu_lapack *cpu; /* NULL only for the identity, which needs none */
} lapack_call;

/* An operand that the routine lacks is NO_OPERAND. */
lapack_call lapack_call_of(bmx_routine routine, bmx_operand a, bmx_operand b, bmx_operand c);
static const bmx_operand NO_OPERAND = {0};

/* Beyond first_invalid: what LAPACK asks of the sizes and of a transpose. */
bool suits_lapack(const bmx_args *args);
/* Of a routine that is not spectral. */
int64_t min_lwork(const bmx_args *args);

/* The arguments of the longest routine, and its hidden lengths. */
enum { MAX_LAPACK_WORDS = 26 };

/* The arguments of a routine in that type, and then ARG_END for each word that is left. */
void list_arguments(int variant, argument list[MAX_LAPACK_WORDS]);

/* Words past the routine's own are ignored. */
static inline void call_with_words(bmx_function function, void *const w[MAX_LAPACK_WORDS]) {
    typedef void *word;
    ((void (*)(word, word, word, word, word, word, word, word, word, word, word, word, word, word,
               word, word, word, word, word, word, word, word, word, word, word, word))function)(
        w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9], w[10], w[11], w[12], w[13],
        w[14], w[15], w[16], w[17], w[18], w[19], w[20], w[21], w[22], w[23], w[24], w[25]);
}

lapack_call describe_lapack(const bmx_args *args);
/* Gives the views what ormqr's side means for them. */
void move_q_to_the_left(lapack_call *call);

static inline bool holds_reflectors(const lapack_call *call, int slot) {
    return slot == BMX_A && (call->views.routine == BMX_ORGQR || call->views.routine == BMX_ORMQR);
}

/* The elements of an operand whose values count. */
bmx_operand input_part(const lapack_call *call, int slot);

/* In a real type. */
double lapack_flops(const bmx_call *call);
/* Fills in what the model of BLAS's calls lacks. */
void add_lapack_costs(const bmx_call *call, workload *load);

static inline double epsilon_of(bmx_type type) {
    return is_double(type) ? 0x1p-52 : 0x1p-23;
}

/* Of a vector on which to try a result. None is small, so that no column goes unseen. */
static inline double probe_element(int64_t i) {
    const uint64_t bits = (uint64_t)(i + 1) * (uint64_t)(i + 77) * UINT64_C(0x9E3779B97F4A7C15);
    return (0.5 + (double)(bits >> 32 & 0xFFFF) / 0x20000) * (bits >> 63 ? 1 : -1);
}

static inline bmx_operand adjoint(bmx_operand a) {
    return reflected(a, BMX_HERMITIAN);
}

static inline bmx_operand with_trans(bmx_operand a, bmx_trans trans) {
    return trans == BMX_CONJ_TRANS ? adjoint(a) : trans == BMX_TRANS ? transposed(a) : a;
}

static inline bmx_operand triangle(bmx_operand a, bmx_uplo uplo, bmx_diag diag) {
    return structured(a, BMX_TRIANGULAR, uplo, diag);
}

/* Where reflectors and L are stored. */
static inline bmx_operand below_diagonal(bmx_operand a) {
    a.ku = -1;
    return a;
}

/* That diagonal is another matrix's, which another thread may be changing. */
static inline bmx_operand without_unit_diagonal(bmx_operand a) {
    if (a.diag == BMX_UNIT)
        *(a.uplo == BMX_UPPER ? &a.kl : &a.ku) = -1;
    return a;
}

static inline bmx_operand rows_of(bmx_operand a, int64_t first, int64_t count) {
    return block_of(a, first, 0, count, a.cols);
}

static inline bmx_operand cols_of(bmx_operand a, int64_t first, int64_t count) {
    return block_of(a, 0, first, a.rows, count);
}

/* As a column. */
static inline bmx_operand diagonal_of(bmx_operand a) {
    bmx_operand diagonal = dense_operand(a.buffer, a.type, min(a.rows, a.cols), 1, 0);
    diagonal.offset = a.offset;
    diagonal.row_stride = a.row_stride + a.col_stride;
    return diagonal;
}

/* The elements that `like` stores, with nothing implied about the others or the diagonal. */
static inline bmx_operand bare_like(bmx_operand a, const bmx_operand *like) {
    a.kl = like->kl;
    a.ku = like->ku;
    a.structure = a.uplo = a.diag = 0;
    return a;
}

static inline bmx_operand bare(bmx_operand a) {
    return bare_like(a, &a);
}

/* L, for which the matrix that `a` was is L L^H. */
static inline bmx_operand cholesky_factor(bmx_operand a) {
    return triangle(a.uplo == BMX_UPPER ? adjoint(a) : a, BMX_LOWER, BMX_NON_UNIT);
}

#endif
