/* blasmux beside code written directly on NVIDIA's libraries, for tools/figures.py. */
#ifndef HANDWRITTEN_RACE_H
#define HANDWRITTEN_RACE_H

#include <blasmux.h>

#include <stdbool.h>

extern bmx_ctx *ctx;

/* Exits unless the status, which is blasmux's or a vendor's, is 0. */
#define MUST(call) must((int)(call), #call)
void must(int status, const char *what);

/* Each side does the work once, and gives the seconds that count. */
typedef double (*side)(void *work);

/* Takes turns, and prints the medians as a line of JSON. */
void race(const char *name, side ours, side theirs, void *work, int rounds);
void require_near(const char *name, double ours, double theirs);

void race_dense(void);
void race_level3(void);
void race_sparse(void);

#endif
