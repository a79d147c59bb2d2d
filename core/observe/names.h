/* The names of traces and profiles, as the library and `blasmux run` both read them. */
#ifndef OBSERVE_NAMES_H
#define OBSERVE_NAMES_H

#include <limits.h>
#include <stdbool.h>

/* Appends the pattern to `path`, with the process id for each %p. False if it does not fit. */
bool append_pattern(char path[PATH_MAX], const char *pattern);

/* The descriptor that a name such as /dev/stderr or /dev/fd/5 stands for, or -1. */
int descriptor_named(const char *name);

#endif
