#include "command.h"

#include "base/numbers.h"
#include "base/text.h"

#include <errno.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

static const subcommand *const subcommands[] = {&info_command,  &run_command,  &diff_command,
                                                &bench_command, &tune_command, &compile_command,
                                                &solve_command, NULL};
static const subcommand *current;

void refuse(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    show_progress("%s", "");
    fprintf(stderr, "blasmux %s: ", current->name);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    exit(EXIT_USAGE);
}

static void append(char *list, size_t size, const char *prefix, const char *word) {
    snprintf(list + strlen(list), size - strlen(list), "%s%s%s", *list ? ", " : "", prefix, word);
}

int next_option(int argc, char **argv, const char *letters, const struct option *options) {
    char spec[32], valid[512] = "";
    const bool stops_at_words = *letters == '+';
    snprintf(spec, sizeof spec, "%s:%s", stops_at_words ? "+" : "", letters + stops_at_words);
    const int found = getopt_long(argc, argv, spec, options, NULL);
    const char *given = argv[optind - 1];
    if (found == ':')
        refuse("%s needs a value", given);
    if (found != '?')
        return found;
    if (strcmp(given, "--help") == 0 || optopt == 'h') {
        fputs(current->help, stdout);
        exit(EXIT_SUCCESS);
    }
    for (const struct option *option = options; option->name; option++)
        append(valid, sizeof valid, "--", option->name);
    append(valid, sizeof valid, "--", "help");
    if (strncmp(given, "--", 2) != 0)
        refuse("-%c is not an option; the options are %s", optopt, valid);
    refuse("%s is not an option; the options are %s", given, valid);
}

int64_t integer_option(const char *option, const char *text, int64_t lowest, int64_t highest) {
    char *rest;
    errno = 0;
    const long long value = strtoll(text, &rest, 10);
    if (rest == text || rest[strspn(rest, " ")] || errno || value < lowest || value > highest)
        refuse("%s is \"%s\", but must be a whole number from %lld to %lld", option, text,
               (long long)lowest, (long long)highest);
    return value;
}

double size_option(const char *option, const char *text) {
    char *rest;
    const double value = strtod(text, &rest);
    if (rest == text || rest[strspn(rest, " ")] || !isfinite(value) || value < 0)
        refuse("%s is \"%s\", but must be a number from 0 up, such as 0.5 or 1e-8", option, text);
    return value;
}

int word_option(const char *option, const char *text, const char *const *words) {
    char valid[256] = "";
    for (int at = 0; words[at]; at++) {
        if (*text && strncasecmp(text, words[at], strlen(text)) == 0)
            return at;
        append(valid, sizeof valid, "", words[at]);
    }
    refuse("%s is \"%s\", but must be one of %s", option, text, valid);
}

void mark_routines(const char *name, bool chosen[BMX_VARIANTS]) {
    char valid[1024] = "";
    bool is_known = false;
    for (int variant = 0; variant < BMX_VARIANTS; variant++) {
        const routine_row *row = &routine_table[BMX_ROUTINE_OF(variant)];
        const char *typed = row->names[BMX_TYPE_OF(variant) - 1];
        if (typed && (strcasecmp(name, typed) == 0 || strcasecmp(name, row->key) == 0))
            chosen[variant] = is_known = true;
        if (BMX_TYPE_OF(variant) == BMX_F32)
            append(valid, sizeof valid, "", row->key);
    }
    /* Such as heev or geru, whose key is the real routine's. */
    const bool is_exact = is_known;
    for (int variant = 0; variant < BMX_VARIANTS && !is_exact; variant++) {
        const char *typed = routine_table[BMX_ROUTINE_OF(variant)].names[BMX_TYPE_OF(variant) - 1];
        if (typed && strcasecmp(name, typed + 1) == 0)
            chosen[variant] = is_known = true;
    }
    if (!is_known)
        refuse("no routine is called \"%s\"; use a name such as dgemm, or one of %s", name, valid);
}

void mark_routine_list(char *list, bool chosen[BMX_VARIANTS]) {
    while (list)
        mark_routines(trim(strsep(&list, ",")), chosen);
}

void keep_types(const char *letters, bool chosen[BMX_VARIANTS]) {
    const bool wants_all = !memchr(chosen, true, sizeof(bool[BMX_VARIANTS]));
    if (!*letters || letters[strspn(letters, "sdczSDCZ, ")])
        refuse("--type is \"%s\", but must be some of the letters s, d, c and z", letters);
    for (int variant = 0; variant < BMX_VARIANTS; variant++) {
        const bmx_type type = BMX_TYPE_OF(variant);
        chosen[variant] = (chosen[variant] || wants_all) &&
                          routine_table[BMX_ROUTINE_OF(variant)].names[type - 1] &&
                          strcasestr(letters, bmx_types[type].letter);
    }
    if (!memchr(chosen, true, sizeof(bool[BMX_VARIANTS])))
        refuse("BLAS has none of those routines in those types");
}

bool has_precision_for(const bmx_device_info *device, int variant) {
    const bmx_routine routine = BMX_ROUTINE_OF(variant);
    return device->has_double ||
           !(is_double(BMX_TYPE_OF(variant)) || routine == BMX_DSDOT || routine == BMX_SDSDOT);
}

void show_progress(const char *format, ...) {
    if (!isatty(STDERR_FILENO))
        return;
    va_list arguments;
    va_start(arguments, format);
    fputs("\r\033[K", stderr);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
}

void put_json_number(FILE *file, double value) {
    fprintf(file, isfinite(value) ? "%.6g" : "null", value);
}

void put_shell_word(FILE *file, const char *text) {
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789:,./_-+";
    const bool needs_quotes = !*text || text[strspn(text, plain)];
    fputs(needs_quotes ? "'" : "", file);
    for (; *text; text++)
        *text == '\'' ? fputs("'\\''", file) : fputc(*text, file);
    fputs(needs_quotes ? "'" : "", file);
}

static void print_usage(FILE *file) {
    fputs("usage: blasmux COMMAND [OPTION...]\n\n", file);
    for (int at = 0; subcommands[at]; at++)
        fprintf(file, "  %-8s %s\n", subcommands[at]->name, subcommands[at]->summary);
    fputs("\n`blasmux COMMAND --help` says more; `blasmux --version` gives the version.\n", file);
}

int main(int argc, char **argv) {
    const char *word = argc > 1 ? argv[1] : "";
    for (int at = 0; subcommands[at]; at++) {
        if (strcmp(word, subcommands[at]->name) != 0)
            continue;
        current = subcommands[at];
        const int status = current->run(argc - 1, argv + 1);
        if (fflush(stdout) != 0)
            refuse("cannot write the output: %s", strerror(errno));
        return status;
    }
    if (strcmp(word, "--version") == 0) {
        printf("blasmux %s\n", bmx_version());
        return EXIT_SUCCESS;
    }
    const bool wants_help = !strcmp(word, "--help") || !strcmp(word, "-h") || !strcmp(word, "help");
    if (*word && !wants_help)
        fprintf(stderr, "blasmux: \"%s\" is not a command\n", word);
    print_usage(wants_help ? stdout : stderr);
    return wants_help ? EXIT_SUCCESS : EXIT_USAGE;
}
