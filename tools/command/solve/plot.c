/* The residual against the iteration as an SVG image. */
#include "solve/solve.h"

#include "base/numbers.h"
#include "svg.h"

#include <math.h>

enum { MAX_POINTS = 2000, MAX_TICKS = 8 };

static bool can_be_drawn(double residual) {
    return residual > 0 && isfinite(residual);
}

void plot_convergence(FILE *file, const char *title, const history *h, double tolerance) {
    const double last = (double)max(1, h->count - 1);
    axis y = {1, 1, PLOT_BOTTOM, PLOT_TOP};
    widen_to_decades(&y, 1);
    for (int64_t at = -1; at < h->count; at++)
        if (can_be_drawn(at < 0 ? tolerance : h->residuals[at]))
            widen_to_decades(&y, at < 0 ? tolerance : h->residuals[at]);
    start_svg(file, "relative residual of ", title);
    draw_decades(file, &y);
    for (int64_t at = 0; at < h->count; at += divide_up(h->count, MAX_TICKS))
        draw_tick(file, PLOT_LEFT + (PLOT_RIGHT - PLOT_LEFT) * (double)at / last, at);
    name_x_axis(file, "iteration");
    if (tolerance > 0)
        fprintf(file, "<path d=\"M%d %.1fH%d\" stroke=\"#d55e00\" stroke-dasharray=\"6 4\"/>\n",
                PLOT_LEFT, position(&y, tolerance), PLOT_RIGHT);
    fputs("<polyline fill=\"none\" stroke=\"#0072b2\" stroke-width=\"2\" points=\"", file);
    for (int64_t at = 0; at < h->count; at++)
        if (isfinite(h->residuals[at]) &&
            (at % divide_up(h->count, MAX_POINTS) == 0 || at == h->count - 1))
            fprintf(file, "%.1f,%.1f ", PLOT_LEFT + (PLOT_RIGHT - PLOT_LEFT) * (double)at / last,
                    position(&y, fmax(h->residuals[at], y.low)));
    fputs("\"/>\n</svg>\n", file);
}
