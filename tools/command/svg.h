/* What the command's plots share. */
#ifndef TOOLS_SVG_H
#define TOOLS_SVG_H

#include <stdint.h>
#include <stdio.h>

enum { PLOT_LEFT = 70, PLOT_RIGHT = 690, PLOT_TOP = 40, PLOT_BOTTOM = 370 };

/* Logarithmic: values from `low` to `high` go to positions from `from` to `to`. */
typedef struct {
    double low, high, from, to;
} axis;

double position(const axis *a, double value);
/* To the powers of ten around a positive value. */
void widen_to_decades(axis *a, double value);

/* The title is in two parts. The caller closes the svg element. */
void start_svg(FILE *file, const char *title, const char *subject);
void draw_decades(FILE *file, const axis *y);
void draw_tick(FILE *file, double x, int64_t value);
void name_x_axis(FILE *file, const char *name);

#endif
