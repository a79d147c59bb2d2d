/* Our searches and sums, with CBLAS's arguments. Lengths and increments are positive. */
#ifndef CPU_REDUCTIONS_H
#define CPU_REDUCTIONS_H

#include <blasmux/backend.h>

#if defined(__x86_64__) && !defined(__SANITIZE_THREAD__)
#define WIDEST_VECTORS __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define WIDEST_VECTORS
#endif

/* With 32-bit integers; NULL for the other variants. */
bmx_function reduction_for(int variant);

#endif
