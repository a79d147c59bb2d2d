/* blasmux beside code written directly on NVIDIA's libraries, for tools/figures/figures.py. */
#ifndef HANDWRITTEN_COMPARE_H
#define HANDWRITTEN_COMPARE_H

#include <blasmux.h>

#include <stdbool.h>

extern bmx_ctx *ctx;

/* Exits unless the status, which is blasmux's or a vendor's, is 0. */
#define MUST(call) must((int)(call), #call)
void must(int status, const char *what);

/* Each side does the work once, and gives the seconds that count. */
typedef double (*side)(void *work);

/* Takes turns, and prints the medians as a line of JSON. */
void compare(const char *name, side ours, side theirs, void *work, int rounds);
void require_near(const char *name, double ours, double theirs);

void compare_dense(void);
void compare_level3(void);
void compare_sparse(void);

#endif
