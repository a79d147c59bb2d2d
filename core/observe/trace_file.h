/* The descriptor of the trace, which the program may close and reuse at any time. */
#ifndef OBSERVE_TRACE_FILE_H
#define OBSERVE_TRACE_FILE_H

#include <stdbool.h>
#include <stddef.h>

/* Whether a trace was asked for, and has not stopped. */
bool is_tracing(void);

/* Opens the file where it must. A failure stops the trace, with one notice. */
void write_trace(const char *line, size_t length);

/* Around fork. The child opens a file of its own. */
void hold_trace_file(void);
void release_trace_file(bool is_child);

#endif
