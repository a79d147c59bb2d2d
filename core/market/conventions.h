/* The caller's locale, rounding mode, traps and flushing of subnormals must not change a file. */
#ifndef MARKET_CONVENTIONS_H
#define MARKET_CONVENTIONS_H

#include "base/text.h"

#include <fenv.h>

typedef struct {
    locale_t locale;
    fenv_t arithmetic;
} conventions;

/* For this thread only. Gives the earlier ones. */
static inline conventions use_plain_conventions(void) {
    conventions before = {.locale = uselocale(plain_locale())};
    fegetenv(&before.arithmetic);
    fesetenv(FE_DFL_ENV);
    return before;
}

static inline void restore_conventions(const conventions *before) {
    fesetenv(&before->arithmetic);
    uselocale(before->locale);
}

#endif
