#include "solve/solve.h"

#include "base/numbers.h"
#include "base/replace.h"
#include "base/text.h"
#include "solver/workspace.h"

#include <blasmux.h>

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *const methods[] = {"cg", "bicgstab", NULL};
const char *const preconditioner_names[] = {"none", "diagonal", NULL};
static const char *const outcomes[] = {"", "converged", "out of iterations", "broke down",
                                       "not finite"};

typedef struct {
    const char *a_path, *b_path, *output, *plot, *backend;
    FILE *report;
    int method;
    bmx_solver_options options;
    bool is_verbose, is_json;
} request;

typedef struct {
    const request *asked;
    bmx_ctx *ctx;
    bmx_csr *a;
    bmx_mat b, x;
    bmx_solver_result result;
    const char *ran_on;
    history history;
    double read_seconds, solve_seconds, shown_at;
} run;

static bool is_dash(const char *name) {
    return name && strcmp(name, "-") == 0;
}

static const char *path_to_read(const char *name) {
    return is_dash(name) ? "/dev/stdin" : name;
}

static const char *path_to_write(const char *name) {
    return is_dash(name) ? "/dev/stdout" : name;
}

static const char *output_name(const char *name) {
    return is_dash(name) ? "standard output" : name;
}

static request parse_options(int argc, char **argv) {
    static const struct option options[] = {
        {"method", required_argument, NULL, 'm'},  {"precond", required_argument, NULL, 'p'},
        {"tol", required_argument, NULL, 't'},     {"max-iter", required_argument, NULL, 'i'},
        {"backend", required_argument, NULL, 'b'}, {"output", required_argument, NULL, 'o'},
        {"plot", required_argument, NULL, 'P'},    {"verbose", no_argument, NULL, 'v'},
        {"json", no_argument, NULL, 'j'},          {NULL, 0, NULL, 0}};
    request asked = {.options = bmx_solver_defaults()};
    for (int option; (option = next_option(argc, argv, "o:v", options)) != -1;) {
        if (option == 'm')
            asked.method = word_option("--method", optarg, methods);
        else if (option == 'p')
            asked.options.preconditioner = word_option("--precond", optarg, preconditioner_names);
        else if (option == 't')
            asked.options.relative_tolerance = size_option("--tol", optarg);
        else if (option == 'i')
            asked.options.max_iterations = integer_option("--max-iter", optarg, 0, INT32_MAX);
        else if (option == 'b' || option == 'o' || option == 'P')
            *(option == 'b'   ? &asked.backend
              : option == 'o' ? &asked.output
                              : &asked.plot) = optarg;
        asked.is_verbose |= option == 'v';
        asked.is_json |= option == 'j';
    }
    if (optind == argc || argc - optind > 2)
        refuse("name A's file, and perhaps b's, as in: blasmux solve A.mtx b.mtx -o x.mtx");
    asked.a_path = argv[optind];
    asked.b_path = argv[optind + 1];
    if (is_dash(asked.a_path) && is_dash(asked.b_path))
        refuse("A and b cannot both come from standard input");
    asked.report = is_dash(asked.output) || is_dash(asked.plot) ? stderr : stdout;
    return asked;
}

static bool is_same_file(const struct stat *file, const char *path) {
    struct stat other;
    return path && stat(path, &other) == 0 && other.st_dev == file->st_dev &&
           other.st_ino == file->st_ino;
}

static const char *name_in(const char *path, char folder[PATH_MAX]) {
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    snprintf(folder, PATH_MAX, "%.*s.", (int)(name - path), path);
    return name;
}

/* Neither need exist yet. */
static bool name_one_file(const char *first, const char *second) {
    char folders[2][PATH_MAX];
    struct stat found;
    if (stat(first, &found) == 0)
        return is_same_file(&found, second);
    return strcmp(name_in(first, folders[0]), name_in(second, folders[1])) == 0 &&
           stat(folders[0], &found) == 0 && is_same_file(&found, folders[1]);
}

/* Before the long work. */
static void check_output(const request *asked, const char *name) {
    const char *path = path_to_write(name);
    struct stat file;
    replacement trial;
    if (is_dash(name) && fcntl(STDOUT_FILENO, F_GETFD) < 0)
        refuse("cannot write standard output: it is closed");
    const bool exists = path && stat(path, &file) == 0;
    if (!path || (exists && !S_ISREG(file.st_mode) && !S_ISDIR(file.st_mode)))
        return;
    if (exists && (is_same_file(&file, path_to_read(asked->a_path)) ||
                   is_same_file(&file, path_to_read(asked->b_path))))
        refuse("%s is an input; name another file to write", output_name(name));
    if (!replace_begin(&trial, path))
        refuse("cannot write %s: %s", output_name(name), strerror(errno));
    replace_abandon(&trial);
}

/* The library's message, without the name of its function. */
static void must_for_user(bmx_status status) {
    const char *rest = strstr(bmx_error(), ": ");
    if (status != BMX_OK)
        refuse("%s", rest ? rest + 2 : bmx_error());
}

static void read_system(run *r) {
    const request *asked = r->asked;
    bmx_mat given = {0};
    show_progress("reading %s", asked->a_path);
    if (asked->b_path)
        must_for_user(bmx_market_load(path_to_read(asked->b_path), 0, &given));
    must_for_user(bmx_private_load_system(r->ctx, path_to_read(asked->a_path),
                                          given.type == BMX_CF64 ? BMX_CF64 : 0, asked->method,
                                          asked->options.preconditioner, &r->a));
    const bmx_csr_parts a = bmx_csr_parts_of(r->a);
    if (a.rows != a.cols)
        refuse("%s is %lld x %lld, but must be square", asked->a_path, (long long)a.rows,
               (long long)a.cols);
    if (asked->b_path &&
        (given.rows * given.cols != a.rows || (given.rows != 1 && given.cols != 1)))
        refuse("%s is %lld x %lld, but must be a vector of %lld elements", asked->b_path,
               (long long)given.rows, (long long)given.cols, (long long)a.rows);
    must(bmx_new(a.values.type, BMX_COL_MAJOR, a.rows, 1, &r->b));
    must(bmx_new(a.values.type, BMX_COL_MAJOR, a.rows, 1, &r->x));
    must_for_user(asked->b_path ? bmx_convert(r->ctx, given, r->b)
                                : bmx_fill(r->ctx, bmx_real(1), r->b));
    must(bmx_free(given));
}

/* The guess is 0, so the first residual is b's norm. */
static int follow(int64_t iteration, double residual, void *data) {
    run *r = data;
    history *h = &r->history;
    const double relative = r->result.b_norm > 0 ? residual / r->result.b_norm : 0;
    if (r->asked->plot) {
        if (h->count % 4096 == 0 &&
            !(h->residuals = reallocarray(h->residuals, (size_t)h->count + 4096, sizeof(double))))
            refuse("no memory for the plot");
        h->residuals[h->count++] = relative;
    }
    if (r->asked->is_verbose) {
        fprintf(stderr, "iteration %lld: relative residual %.6e\n", (long long)iteration, relative);
    } else if (seconds_now() > r->shown_at + 0.1) {
        show_progress("iteration %lld: relative residual %.2e", (long long)iteration, relative);
        r->shown_at = seconds_now();
    }
    return 0;
}

static void solve_system(run *r) {
    const request *asked = r->asked;
    bmx_solver_options options = asked->options;
    show_progress("%s", "");
    if (asked->plot || asked->is_verbose || isatty(STDERR_FILENO)) {
        options.callback = follow;
        options.callback_data = r;
    }
    const bmx_status status = (asked->method ? bmx_bicgstab : bmx_cg)(
        r->ctx, bmx_csr_operator(r->a), r->b, r->x, &options, &r->result);
    if (r->result.zero_row >= 0)
        refuse(
            "%s has 0 on its diagonal in row %lld, so that cannot precondition; try --precond none",
            asked->a_path, (long long)r->result.zero_row + 1);
    must_for_user(status);
    r->ran_on = bmx_ran_on(r->ctx);
    show_progress("%s", "");
}

static void write_files(const run *r) {
    const request *asked = r->asked;
    replacement plot;
    if (asked->output && r->result.outcome == BMX_SOLVE_CONVERGED)
        must_for_user(bmx_market_save(path_to_write(asked->output), r->x, 0));
    if (!asked->plot)
        return;
    const bool is_open = replace_begin(&plot, path_to_write(asked->plot));
    if (is_open)
        plot_convergence(plot.file, asked->a_path, &r->history, asked->options.relative_tolerance);
    if (!is_open || !replace_commit(&plot))
        refuse("cannot write %s: %s", output_name(asked->plot), strerror(errno));
}

static double relative_residual(const bmx_solver_result *result) {
    return result->b_norm == 0 ? 0 : result->residual / result->b_norm;
}

static void print_json(FILE *file, const run *r) {
    const bmx_csr_parts a = bmx_csr_parts_of(r->a);
    const char *const texts[][2] = {
        {"matrix", r->asked->a_path},
        {"backend", r->ran_on},
        {"method", methods[r->asked->method]},
        {"precond", preconditioner_names[r->asked->options.preconditioner]},
        {"outcome", outcomes[r->result.outcome]}};
    const struct {
        const char *key;
        double value;
    } numbers[] = {{"residual", r->result.residual},
                   {"relative_residual", relative_residual(&r->result)},
                   {"read_seconds", r->read_seconds},
                   {"solve_seconds", r->solve_seconds}};
    for (int at = 0; at < COUNT_OF(texts); at++) {
        fprintf(file, "%c\"%s\":", at ? ',' : '{', texts[at][0]);
        put_json_string(file, texts[at][1]);
    }
    fprintf(file, ",\"converged\":%s,\"rows\":%lld,\"entries\":%lld,\"iterations\":%lld",
            r->result.outcome == BMX_SOLVE_CONVERGED ? "true" : "false", (long long)a.rows,
            (long long)a.entries, (long long)r->result.iterations);
    for (int at = 0; at < COUNT_OF(numbers); at++) {
        fprintf(file, ",\"%s\":", numbers[at].key);
        put_json_number(file, numbers[at].value);
    }
    fputs("}\n", file);
}

static void print_text(FILE *file, const run *r) {
    const bmx_csr_parts a = bmx_csr_parts_of(r->a);
    fprintf(file, "matrix      %lld rows, %lld entries, %s\n", (long long)a.rows,
            (long long)a.entries, is_complex(a.values.type) ? "complex" : "real");
    fprintf(file, "backend     %s\n", r->ran_on);
    fprintf(file, "method      %s, preconditioner %s\n", methods[r->asked->method],
            preconditioner_names[r->asked->options.preconditioner]);
    fprintf(file, "outcome     %s\n", outcomes[r->result.outcome]);
    fprintf(file, "iterations  %lld\n", (long long)r->result.iterations);
    fprintf(file, "residual    %.3e, or %.3e of b's norm\n", r->result.residual,
            relative_residual(&r->result));
    fprintf(file, "seconds     %.3f to read, %.3f to solve\n", r->read_seconds, r->solve_seconds);
}

static void explain_failure(const run *r) {
    const char *output = is_dash(r->asked->output) ? "x" : r->asked->output;
    fflush(stdout);
    fprintf(stderr, "blasmux solve: it did not converge%s%s%s. ", output ? ", so " : "",
            output ? output : "", output ? " was not written" : "");
    advise(stderr, r->a, r->asked->method == 0, &r->result);
    fputc('\n', stderr);
}

static int solve(int argc, char **argv) {
    const request asked = parse_options(argc, argv);
    run r = {.asked = &asked};
    if (asked.output && asked.plot &&
        name_one_file(path_to_write(asked.output), path_to_write(asked.plot)))
        refuse("--output and --plot both name %s", output_name(asked.plot));
    check_output(&asked, asked.output);
    check_output(&asked, asked.plot);
    must_for_user(bmx_open(asked.backend, &r.ctx));
    const double start = seconds_now();
    read_system(&r);
    r.read_seconds = seconds_now() - start;
    solve_system(&r);
    r.solve_seconds = seconds_now() - start - r.read_seconds;
    write_files(&r);
    (asked.is_json ? print_json : print_text)(asked.report, &r);
    if (r.result.outcome != BMX_SOLVE_CONVERGED)
        explain_failure(&r);
    free(r.history.residuals);
    must(bmx_csr_free(r.a) | bmx_free(r.b) | bmx_free(r.x) | bmx_close(r.ctx));
    return r.result.outcome == BMX_SOLVE_CONVERGED ? EXIT_SUCCESS : EXIT_FAILURE;
}

const subcommand solve_command = {
    "solve", "solve a sparse system from Matrix Market files",
    "usage: blasmux solve A.mtx [B.mtx] [OPTION...]\n\n"
    "Solves A x = b in double precision, complex if a file is. b is all ones by default. Exits\n"
    "with 1, and writes no x, unless it converged. A file named - is standard input or output; in "
    "the\n"
    "second case the report goes to stderr.\n\n"
    "  --method NAME    cg, for a symmetric positive definite A (default), or bicgstab\n"
    "  --precond NAME   none, or diagonal (default)\n"
    "  --tol T          converged means |b - A x| <= T |b| (default 1e-6)\n"
    "  --max-iter N     default 1000\n"
    "  --backend LIST   as BLASMUX_BACKEND\n"
    "  -o, --output X.mtx  write x in array format\n"
    "  --plot FILE.svg  draw the residual at each iteration\n"
    "  -v, --verbose    print it on stderr\n"
    "  --json           report as JSON\n\n"
    "example: blasmux solve A.mtx --method bicgstab --tol 1e-8 -o x.mtx\n",
    solve};
