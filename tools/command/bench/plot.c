/* Speed against size as an SVG image, with both axes logarithmic. */
#include "bench/bench.h"

#include "base/text.h"
#include "svg.h"

#include <math.h>

static double rate_of(const measurement *r) {
    return 1e-9 * (r->flops > 0 ? r->flops : r->bytes) / r->seconds;
}

static void draw_axes(FILE *file, const axis *x, const axis *y, const measurement *results,
                      int count, int stride) {
    draw_decades(file, y);
    for (int at = 0; at < count; at += stride * (1 + count / stride / 12))
        draw_tick(file, position(x, (double)results[at].size), results[at].size);
    name_x_axis(file, "size");
}

static void draw_series(FILE *file, const axis *x, const axis *y, const measurement *results,
                        int count, int stride, int series) {
    static const char *const colours[] = {"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                          "#e69f00", "#56b4e9", "#000000", "#999999"};
    fprintf(file,
            "<g fill=\"%s\"><polyline fill=\"none\" stroke=\"%s\" stroke-width=\"2\" points=\"",
            colours[series], colours[series]);
    for (int at = series; at < count; at += stride)
        fprintf(file, "%.1f,%.1f ", position(x, (double)results[at].size),
                position(y, rate_of(&results[at])));
    fputs("\"/>\n", file);
    for (int at = series; at < count; at += stride)
        fprintf(file, "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"3\"/>",
                position(x, (double)results[at].size), position(y, rate_of(&results[at])));
    fprintf(file, "\n<text x=\"%d\" y=\"%d\">", PLOT_LEFT + 12, PLOT_TOP + 18 * (series + 1));
    put_xml_text(file, results[series].side);
    fputs("</text></g>\n", file);
}

void write_plot(FILE *file, const bench_request *asked, const measurement *results, int count) {
    const int stride = asked->is_overhead ? 2 : 1 + asked->peer_count;
    axis x = {INFINITY, 0, PLOT_LEFT, PLOT_RIGHT}, y = {INFINITY, 0, PLOT_BOTTOM, PLOT_TOP};
    for (const measurement *r = results; r < results + count; r++) {
        x.low = fmin(x.low, (double)r->size / 1.2);
        x.high = fmax(x.high, (double)r->size * 1.2);
        widen_to_decades(&y, rate_of(r));
    }
    char title[128];
    snprintf(title, sizeof title, "%s in %s, %s, on ", results->routine,
             results->flops > 0 ? "GFLOP/s" : "GB/s", mode_names[asked->mode]);
    start_svg(file, title, asked->backend ? asked->backend : "auto");
    draw_axes(file, &x, &y, results, count, stride);
    for (int series = 0; series < stride; series++)
        draw_series(file, &x, &y, results, count, stride, series);
    fputs("</svg>\n", file);
}
