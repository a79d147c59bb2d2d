/* What the subcommands share. */
#ifndef TOOLS_COMMAND_H
#define TOOLS_COMMAND_H

#include "routine/routine.h"

#include <getopt.h>
#include <stdio.h>

enum { EXIT_USAGE = 2 };

typedef struct {
    const char *name, *summary, *help;
    int (*run)(int argc, char **argv);
} subcommand;

extern const subcommand info_command, run_command, diff_command, bench_command, tune_command,
    compile_command, solve_command;

/* By bmx_preconditioner; ends with NULL. */
extern const char *const preconditioner_names[];

/* Says why on stderr, and exits with EXIT_USAGE. */
_Noreturn void refuse(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Refuses with the library's message unless the status is BMX_OK. */
static inline void must(bmx_status status) {
    if (status != BMX_OK)
        refuse("%s", bmx_error());
}

/* getopt_long, but it answers --help, and refuses an unknown option with the valid ones. */
int next_option(int argc, char **argv, const char *letters, const struct option *options);

/* These refuse what is not valid, naming the option. */
int64_t integer_option(const char *option, const char *text, int64_t lowest, int64_t highest);
/* A finite number from 0 up. */
double size_option(const char *option, const char *text);
int word_option(const char *option, const char *text, const char *const *words);

/* Marks the variants that a name such as "dgemm", or "gemm" for all its types, stands for. */
void mark_routines(const char *name, bool chosen[BMX_VARIANTS]);
void mark_routine_list(char *list, bool chosen[BMX_VARIANTS]);
/* Keeps those of the types that the letters name. If none was marked, all were. */
void keep_types(const char *letters, bool chosen[BMX_VARIANTS]);
bool has_precision_for(const bmx_device_info *device, int variant);

/* A line on the terminal that the next one replaces. Nothing in a pipe. "" clears it. */
void show_progress(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* A finite number, or null. */
void put_json_number(FILE *file, double value);
/* As one word of a shell command. */
void put_shell_word(FILE *file, const char *text);

#endif
