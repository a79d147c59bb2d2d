/* Judges whether a program's large work went round blasmux. Small calls take a short cut that
 * counts nothing, so the evidence is much CPU time beside few counted flops. */
#include "run/run.h"

#include <math.h>

/* A program with less time outside our calls is short. */
static const double min_seconds = 1, min_user_seconds = 2;
/* The threads of a BLAS spin for about this long when they start, one on each core. */
static const double spin_seconds = 0.1;
/* A program that uses less of one core mostly sleeps. */
static const double min_load = 0.1;
/* A few thousandths of what one core can do in a second. */
static const double min_flops_per_second = 5e7;

bool was_bypassed(const ledger *book, const outcome *ended, long cores) {
    if (book->work_nanoseconds == 0 || book->work >= AMPLE_WORK || book->uses_native)
        return false;
    const double inside = 1e-9 * (double)book->work_nanoseconds;
    const double seconds = ended->seconds - inside;
    const double user_seconds = ended->user_seconds - inside - spin_seconds * (double)(cores - 1);
    const bool is_long = seconds >= min_seconds && user_seconds >= min_user_seconds;
    return is_long && user_seconds >= min_load * seconds &&
           (double)book->work < min_flops_per_second * fmin(seconds, user_seconds);
}
