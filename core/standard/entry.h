/* What the generated standard entry points need. */
#ifndef STANDARD_ENTRY_H
#define STANDARD_ENTRY_H

#include "device/gate.h"
#include "standard/scalar_entries.h"

#include <blasmux/backend.h>

#pragma GCC visibility push(default)
#include <cblas.h>
#pragma GCC visibility pop

#include <math.h>
#include <stdatomic.h>
#include <string.h>

/* The wheels are NumPy's and SciPy's, whose OpenBLAS has its own spelling. */
typedef enum {
    FAMILY_STANDARD,
    FAMILY_STANDARD_64,
    FAMILY_WHEEL,
    FAMILY_WHEEL_64,
    FAMILIES
} family;
typedef enum { CALLER_CBLAS, CALLER_FORTRAN } caller;

/* A small call may go straight to `function`. The entry point makes a quick check on its sides;
 * what fails that gets an exact one on its multiplications. Limits of 0 close the short cut. */
typedef struct {
    volatile uint64_t largest_side;
    volatile bmx_function function;
    _Atomic uint64_t most_products;
} shortcut;

/* The narrow ones are for a 64-bit family over a library with 32-bit integers. */
__attribute__((visibility("hidden"))) extern shortcut shortcuts[FAMILIES][BMX_VARIANTS],
    narrow_shortcuts[FAMILIES][BMX_VARIANTS];

static inline uint64_t side_limit(const shortcut *cut) {
#if defined(__x86_64__) && !defined(__SANITIZE_THREAD__)
    /* Loads keep their order here, and a fence makes the compiler copy every stack argument. */
    return cut->largest_side;
#else
    return __atomic_load_n(&cut->largest_side, __ATOMIC_ACQUIRE);
#endif
}

/* For a tail call, the compiler would hold every stack argument in a saved register. */
#define NO_TAIL_CALL __asm__ volatile("")

/* Of the same width. */
#define UNSIGNED(value) _Generic((value), int : (uint32_t)(value), default : (uint64_t)(value))

/* The long way. The call holds BLAS's arguments as they were given. */
void standard_call(bmx_call *call, family symbols, caller interface);

/* Each gives 0, which is no valid flag, for any other letter. */
static inline int flag_from_letter(char given, char first, char second, int first_flag) {
    const int letter = given & ~0x20;
    return letter == first ? first_flag : letter == second ? first_flag + 1 : 0;
}

static inline CBLAS_SIDE side_from_letter(char letter) {
    return (CBLAS_SIDE)flag_from_letter(letter, 'L', 'R', CblasLeft);
}

static inline CBLAS_UPLO uplo_from_letter(char letter) {
    return (CBLAS_UPLO)flag_from_letter(letter, 'U', 'L', CblasUpper);
}

static inline CBLAS_DIAG diag_from_letter(char letter) {
    return (CBLAS_DIAG)flag_from_letter(letter, 'N', 'U', CblasNonUnit);
}

static inline CBLAS_TRANSPOSE trans_from_letter(char letter) {
    return (letter & ~0x20) == 'C'
               ? CblasConjTrans
               : (CBLAS_TRANSPOSE)flag_from_letter(letter, 'N', 'T', CblasNoTrans);
}

#endif
