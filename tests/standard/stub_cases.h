/* What stub_cases.py writes for test_stubs.c. */
#ifndef TESTS_STUB_CASES_H
#define TESTS_STUB_CASES_H

#include "standard/entry.h"

enum { REGISTER_WORDS = 6, STACK_WORDS = 10, WORDS = REGISTER_WORDS + STACK_WORDS, REALS = 3 };

/* A call as the ABI lays it out: integers and addresses, and the low halves of xmm0 to xmm2. */
typedef struct {
    uint64_t words[WORDS];
    double reals[REALS];
} arguments;

typedef enum { LAYOUT, SIDE, UPLO, TRANS, DIAG, SIZE, LD, FLOAT, DOUBLE, ARRAY } parameter_kind;

typedef struct {
    const char *name; /* NULL after the last */
    parameter_kind kind;
    bool by_address;
} parameter;

typedef struct {
    const char *name;
    bmx_function stub, fallback;
    bool (*quick_condition)(const shortcut *cut, const arguments *call);
    const parameter *parameters;
    int variant;
    spelling spelling;
    bool is_thunk, is_fortran, has_wide_integers, enters_gate;
} stub_case;

/* None, in a build that has no stubs. */
extern const stub_case *const stub_cases;
extern const int stub_case_count;

/* Stands in for a function that a stub may go to. It notes its own address and the arguments. */
#define STAND_IN(name)                                                                             \
    HIDDEN __attribute__((naked, used)) void name(void) {                                          \
        __asm__("lea " #name "(%rip), %rax; mov %rax, reached(%rip); jmp record_call");            \
    }

#endif
