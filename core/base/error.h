/* The per-thread error message, and the lines that the standard interfaces print. */
#ifndef BASE_ERROR_H
#define BASE_ERROR_H

#include "base/scoped.h"

#include <blasmux/backend/types.h>

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

enum { MESSAGE_SIZE = 640 };

/* Returns from the calling function unless `step` gives BMX_OK. */
#define TRY(step)                                                                                  \
    do {                                                                                           \
        const bmx_status tried = (step);                                                           \
        if (tried != BMX_OK)                                                                       \
            return tried;                                                                          \
    } while (0)

/* The arguments may include bmx_error() itself. */
bmx_status set_error(bmx_status status, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Records a message and gives `status`. A macro, so that analysers see the value. */
#define fail(status, ...) (set_error((status), __VA_ARGS__), (status))

#define no_host_memory() fail(BMX_ERR_OUT_OF_MEMORY, "no host memory left")

/* Returns from the calling function if an argument is wrong in that way. */
#define REFUSE_IF(is_wrong, ...) TRY((is_wrong) ? fail(BMX_ERR_ARGUMENT, __VA_ARGS__) : BMX_OK)
#define UNAVAILABLE_IF(holds, ...) TRY((holds) ? fail(BMX_ERR_UNAVAILABLE, __VA_ARGS__) : BMX_OK)

/* Puts the name of the public function before a failure's message. */
static inline bmx_status blame(const char *function, bmx_status status) {
    return status == BMX_OK ? status : fail(status, "%s: %s", function, bmx_error());
}

/* Whether descriptor 0, 1 or 2 is still a standard stream, and not a file of the program's that
 * got the number because the stream was closed. */
bool is_standard_stream(int file);

/* Writes all of the text, and raises no signal in the program. Gives 0 or an error number. */
int write_without_signals(int file, const char *text, size_t length);

/* A line on stderr, if the process has one. It keeps errno. */
void notice(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
