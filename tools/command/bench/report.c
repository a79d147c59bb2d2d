/* Measurements as a table, CSV or JSON. */
#include "base/text.h"
#include "bench/bench.h"

#include <math.h>

static const char *formula_of(const bench_request *asked, const measurement *result) {
    static char text[96];
    const routine_case *routine =
        routine_cases[asked->is_overhead && result->m ? BMX_GEMM : asked->args.routine];
    if (!routine)
        return "the leading terms of LAPACK's count";
    snprintf(text, sizeof text, is_complex(asked->args.type) ? "4*(%s)" : "%s",
             asked->args.side == BMX_RIGHT ? routine->flops_on_the_right : routine->flops);
    return text;
}

static double spread_of(const measurement *result) {
    return (result->slowest - result->fastest) / result->seconds;
}

static const char *duration(double seconds, char text[16]) {
    const double scale = seconds < 1e-6 ? 1e9 : seconds < 1e-3 ? 1e6 : seconds < 1 ? 1e3 : 1;
    snprintf(text, 16, isnan(seconds) ? "-" : "%.4g %s", seconds * scale,
             scale == 1e9   ? "ns"
             : scale == 1e6 ? "us"
             : scale == 1e3 ? "ms"
                            : "s");
    return text;
}

static void write_table(FILE *file, const bench_request *asked, const measurement *results,
                        int count) {
    fprintf(file, "backend %s, mode %s", asked->backend ? asked->backend : "auto",
            mode_names[asked->mode]);
    if (!asked->is_overhead)
        fprintf(file, ", flops = %s", formula_of(asked, results));
    if (routine_table[asked->args.routine].is_sparse)
        fprintf(file, "\nm is A's rows, n its entries, and k %s",
                asked->solver ? "the iterations; times are for each product with A"
                              : "the result's columns or entries");
    fprintf(file, "\n%-11s %8s %9s %9s %10s %7s %10s %9s %8s %8s %7s %-6s %s\n", "routine", "m",
            "n", "k", asked->is_overhead ? "least" : "median", "spread", "on device", "GFLOP/s",
            "GB/s", "speed-up", "error", "check", "library");
    for (const measurement *r = results; r < results + count; r++) {
        char host[16], device[16];
        fprintf(file, "%-11s %8lld %9lld %9lld %10s %6.0f%% %10s %9.1f %8.1f %8.3f %7.2g %-6s %s\n",
                r->routine, (long long)r->m, (long long)r->n, (long long)r->k,
                duration(r->seconds, host), 100 * spread_of(r), duration(r->device_seconds, device),
                1e-9 * r->flops / r->seconds, 1e-9 * r->bytes / r->seconds, r->speedup, r->error,
                r->is_right ? "ok" : "WRONG", r->side);
    }
    fputs("speed-up: the row's time over blasmux's. error: as a share of its bound.\n", file);
}

/* Quoted, and with a leading apostrophe where a spreadsheet would see a formula. */
static void put_csv_text(FILE *file, const char *text) {
    fputs(*text == '=' || *text == '+' || *text == '-' || *text == '@' ? "\"'" : "\"", file);
    for (; *text; text++)
        *text == '"' ? fputs("\"\"", file) : fputc(*text, file);
    fputc('"', file);
}

static void write_record(FILE *file, const bench_request *asked, const measurement *r,
                         bool is_heading) {
    const bool is_json = asked->format == AS_JSON;
    const char *const texts[][2] = {{"routine", r->routine},
                                    {"backend", asked->backend ? asked->backend : "auto"},
                                    {"mode", mode_names[asked->mode]},
                                    {"contestant", r->side},
                                    {"flops_formula", formula_of(asked, r)},
                                    {"check", r->is_right ? "ok" : "wrong"}};
    const struct {
        const char *key;
        double value;
    } numbers[] = {{"m", (double)r->m},
                   {"n", (double)r->n},
                   {"k", (double)r->k},
                   {"seconds", r->seconds},
                   {"min_seconds", r->fastest},
                   {"max_seconds", r->slowest},
                   {"device_seconds", r->device_seconds},
                   {"gflops", 1e-9 * r->flops / r->seconds},
                   {"gbytes_per_second", 1e-9 * r->bytes / r->seconds},
                   {"speedup", r->speedup},
                   {"error", r->error}};
    for (int at = 0; at < COUNT_OF(texts); at++) {
        fputs(at ? "," : "", file);
        if (is_json || is_heading)
            fprintf(file, is_json ? "\"%s\":" : "%s", texts[at][0]);
        if (!is_heading)
            (is_json ? put_json_string : put_csv_text)(file, texts[at][1]);
    }
    for (int at = 0; at < COUNT_OF(numbers); at++) {
        fprintf(file, is_json ? ",\"%s\":" : is_heading ? ",%s" : ",", numbers[at].key);
        if (!is_heading && isfinite(numbers[at].value))
            fprintf(file, "%.10g", numbers[at].value);
        else if (is_json)
            fputs("null", file);
    }
}

void write_report(FILE *file, const bench_request *asked, const measurement *results, int count) {
    const bool is_json = asked->format == AS_JSON;
    if (asked->format == AS_TABLE || asked->format == AS_SVG) {
        (asked->format == AS_TABLE ? write_table : write_plot)(file, asked, results, count);
        return;
    }
    if (!is_json)
        write_record(file, asked, results, true);
    for (int at = 0; at < count; at++) {
        fputs(!is_json ? "\n" : at ? "},\n{" : "{\"results\":[\n{", file);
        write_record(file, asked, &results[at], false);
    }
    fputs(is_json ? "}\n]}\n" : "\n", file);
}
