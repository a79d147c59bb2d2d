#include "svg.h"

#include "base/text.h"

#include <math.h>
#include <string.h>

enum { WIDTH = 720, HEIGHT = 420, MAX_DECADES = 16 };

double position(const axis *a, double value) {
    return a->from + (a->to - a->from) * (log(value) - log(a->low)) / (log(a->high) - log(a->low));
}

void widen_to_decades(axis *a, double value) {
    const double power = fmin(fmax(floor(log10(value)), -307), 307);
    a->low = fmin(a->low, pow(10, power));
    a->high = fmax(a->high, pow(10, power + 1));
}

static bool is_allowed_in_xml(wint_t c) {
    return c < ' ' ? c == '\t' || c == '\n' || c == '\r' : c != 0xFFFE && c != 0xFFFF && c != WEOF;
}

void put_xml_text(FILE *file, const char *text) {
    for (const char *start = text; *text; start = text) {
        const wint_t c = next_character(&text);
        if (!is_allowed_in_xml(c))
            fprintf(file, "&#%d;", REPLACEMENT_CHARACTER);
        else if (c < ' ' || strchr("<>&\"'", *start))
            fprintf(file, "&#%u;", c);
        else
            fwrite(start, 1, (size_t)(text - start), file);
    }
}

void start_svg(FILE *file, const char *title, const char *subject) {
    fprintf(file,
            "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 %d %d\" "
            "font-family=\"sans-serif\" "
            "font-size=\"13\">\n<rect width=\"100%%\" height=\"100%%\" fill=\"white\"/>\n"
            "<text x=\"%d\" y=\"24\" font-size=\"15\">",
            WIDTH, HEIGHT, PLOT_LEFT);
    put_xml_text(file, title);
    put_xml_text(file, subject);
    fputs("</text>\n", file);
}

void draw_decades(FILE *file, const axis *y) {
    const long first = lround(log10(y->low)), last = lround(log10(y->high));
    for (long power = first; power <= last; power += 1 + (last - first) / MAX_DECADES) {
        const double value = pow(10, (double)power), height = position(y, value);
        fprintf(file,
                "<path d=\"M%d %.1fH%d\" stroke=\"#ddd\"/><text x=\"%d\" y=\"%.1f\" "
                "text-anchor=\"end\">%g</text>\n",
                PLOT_LEFT, height, PLOT_RIGHT, PLOT_LEFT - 8, height + 4, value);
    }
}

void draw_tick(FILE *file, double x, int64_t value) {
    fprintf(file, "<text x=\"%.1f\" y=\"%d\" text-anchor=\"middle\">%lld</text>\n", x,
            PLOT_BOTTOM + 18, (long long)value);
}

void name_x_axis(FILE *file, const char *name) {
    fprintf(file, "<text x=\"%d\" y=\"%d\" text-anchor=\"middle\">%s</text>\n",
            (PLOT_LEFT + PLOT_RIGHT) / 2, PLOT_BOTTOM + 38, name);
}
