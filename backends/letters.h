#ifndef BACKENDS_LETTERS_H
#define BACKENDS_LETTERS_H

#include <blasmux/backend.h>

/* Fortran's letter for a CBLAS flag; "?" for an invalid one. */
static inline const char *letter_of(int flag) {
    static const char *const letters[] = {
        [BMX_NO_TRANS] = "N", [BMX_TRANS] = "T",    [BMX_CONJ_TRANS] = "C",    [BMX_UPPER] = "U",
        [BMX_LOWER] = "L",    [BMX_NON_UNIT] = "N", [BMX_CONJ_NO_TRANS] = "R", [BMX_UNIT] = "U",
        [BMX_LEFT] = "L",     [BMX_RIGHT] = "R"};
    return flag >= 0 && flag <= BMX_RIGHT && letters[flag] ? letters[flag] : "?";
}

#endif
