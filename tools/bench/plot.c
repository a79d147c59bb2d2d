/* Speed against size as an SVG image, with both axes logarithmic. */
#include "bench/bench.h"

#include <math.h>
#include <string.h>

enum { WIDTH = 720, HEIGHT = 420, LEFT = 70, RIGHT = 690, TOP = 40, BOTTOM = 370 };

typedef struct {
    double low, high, from, to;
} axis;

static double position(const axis *a, double value) {
    return a->from + (a->to - a->from) * log(value / a->low) / log(a->high / a->low);
}

/* Anything outside printable ASCII becomes a question mark, since it may not be valid in XML. */
static void put_text(FILE *file, const char *text) {
    for (; *text; text++)
        if (strchr("<>&\"'", *text))
            fprintf(file, "&#%d;", *text);
        else
            fputc(*text >= ' ' && *text <= '~' ? *text : '?', file);
}

static double rate_of(const measurement *r) {
    return 1e-9 * (r->flops > 0 ? r->flops : r->bytes) / r->seconds;
}

static void draw_axes(FILE *file, const axis *x, const axis *y, const measurement *results,
                      int count, int stride) {
    for (int power = (int)lround(log10(y->low)); power <= lround(log10(y->high)); power++) {
        const double height = position(y, pow(10, power));
        fprintf(file,
                "<path d=\"M%d %.1fH%d\" stroke=\"#ddd\"/><text x=\"%d\" y=\"%.1f\" "
                "text-anchor=\"end\">%g</text>\n",
                LEFT, height, RIGHT, LEFT - 8, height + 4, pow(10, power));
    }
    for (int at = 0; at < count; at += stride * (1 + count / stride / 12))
        fprintf(file, "<text x=\"%.1f\" y=\"%d\" text-anchor=\"middle\">%lld</text>\n",
                position(x, (double)results[at].size), BOTTOM + 18, (long long)results[at].size);
    fprintf(file, "<text x=\"%d\" y=\"%d\" text-anchor=\"middle\">size</text>\n",
            (LEFT + RIGHT) / 2, BOTTOM + 38);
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
    fprintf(file, "\n<text x=\"%d\" y=\"%d\">", LEFT + 12, TOP + 18 * (series + 1));
    put_text(file, results[series].contestant);
    fputs("</text></g>\n", file);
}

void write_plot(FILE *file, const bench_request *asked, const measurement *results, int count) {
    const int stride = asked->is_overhead ? 2 : 1 + asked->peer_count;
    axis x = {INFINITY, 0, LEFT, RIGHT}, y = {INFINITY, 0, BOTTOM, TOP};
    for (const measurement *r = results; r < results + count; r++) {
        x.low = fmin(x.low, (double)r->size / 1.2);
        x.high = fmax(x.high, (double)r->size * 1.2);
        y.low = fmin(y.low, pow(10, floor(log10(rate_of(r)))));
        y.high = fmax(y.high, pow(10, floor(log10(rate_of(r))) + 1));
    }
    fprintf(file,
            "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 %d %d\" "
            "font-family=\"sans-serif\" "
            "font-size=\"13\">\n<rect width=\"100%%\" height=\"100%%\" fill=\"white\"/>\n"
            "<text x=\"%d\" y=\"24\" font-size=\"15\">%s in %s, %s, on ",
            WIDTH, HEIGHT, LEFT, results->routine, results->flops > 0 ? "GFLOP/s" : "GB/s",
            mode_names[asked->mode]);
    put_text(file, asked->backend ? asked->backend : "auto");
    fputs("</text>\n", file);
    draw_axes(file, &x, &y, results, count, stride);
    for (int series = 0; series < stride; series++)
        draw_series(file, &x, &y, results, count, stride, series);
    fputs("</svg>\n", file);
}
