/* A BLAS call with its data. The suite's indexing and arithmetic are its own: it takes from the
 * library only the routines' names and argument lists. */
#ifndef SUITE_PROBLEM_H
#define SUITE_PROBLEM_H

#include "base/numbers.h"
#include "routine/routine.h"

typedef struct {
    long double re, im;
} exact;

typedef enum { NO_ARRAY, VECTOR_ARRAY, DENSE_ARRAY, BAND_ARRAY, PACKED_ARRAY } array_kind;

/* An argument as it lies in memory, before any transpose, amid guard values. */
typedef struct {
    array_kind kind;
    bmx_type type;
    bmx_structure structure;
    bool by_rows, is_upper, is_unit, is_output;
    bool is_sparse; /* its zeros are no entries */
    int64_t rows, cols, kl, ku;
    int64_t ld;          /* or the increment */
    int64_t lead, total; /* elements before the pointer that BLAS gets, and in all */
    int64_t members;     /* of a batch, `total` apart; 0 for a single array */
    char *now, *before;
} array;

/* How many rows or columns of memory the array has, and the elements in each. */
int64_t run_count(const array *a);
int64_t run_length(const array *a);
/* From BLAS's pointer to the last element. */
double array_span(const array *a);

int fraction_bits(bmx_type half);
int min_exponent(bmx_type half);

/* Counted from the start of the guards; -1 for an element that is not stored. */
int64_t locate(const array *a, int64_t i, int64_t j);
exact get_number(const array *a, const char *memory, int64_t place);
void put_number(const array *a, char *memory, int64_t place, exact value);
/* Of the matrix that the array stands for. False for a zero that its structure implies. */
bool get_entry(const array *a, const char *memory, int64_t i, int64_t j, exact *value);

static inline size_t array_bytes(const array *a) {
    return (size_t)(a->total * max(1, a->members) * size_of(a->type));
}

typedef enum {
    ORDINARY_DATA,
    TIED_DATA,
    HUGE_DATA,
    TINY_DATA,
    SUBNORMAL_DATA,
    NAN_DATA,
    INF_DATA,
    DATA_KINDS
} data_kind;

typedef struct routine_case routine_case;

typedef struct {
    const routine_case *routine;
    bmx_args args; /* with no buffers */
    data_kind data;
    uint64_t random;
    array arrays[3];
} problem;

static inline int64_t member_count(const problem *p) {
    return max(1, p->arrays[BMX_C].members);
}

/* One member of a batch, in the same memory. */
problem member_of(const problem *p, int64_t number);

uint64_t next_random(uint64_t *state);

/* The cases with these numbers are large: each is above more of the sizes at which vendors change
 * kernel. */
enum { FIRST_LARGE_CASE = 1000001, LAST_LARGE_CASE = FIRST_LARGE_CASE + 2 };

/* Case `number` of a routine: the same for a seed on every machine. With `size` not 0, all its
 * sides are about that long. */
void draw_problem(problem *p, bmx_routine routine, bmx_type type, uint64_t seed, int number,
                  int64_t size);

/* For a routine whose operands differ in type: takes one of the combinations. */
void choose_types(bmx_args *args, int number);

/* Shapes the arrays for `args`. A leading dimension of 0 becomes the smallest. */
void shape_problem(problem *p);
/* Allocates and fills the arrays, whose `lead` is set. False if memory ran out. Inputs get a
 * `before` of their own only if they are `guarded`. */
bool fill_problem(problem *p, bool guarded);
void reset_outputs(problem *p);
void free_problem(problem *p);

/* The arguments with the arrays' addresses, as host_callers take them. */
bmx_args host_arguments(const problem *p);
/* Such as "layout=col transa=N m=3 alpha=1". */
void describe_problem(const problem *p, char *text, size_t size);

#endif
