/* The self-tests' verdicts: a file for each device and driver, with a line for each test. A verdict
 * holds only for the kernels that its key identifies.
 *
 * `identity` is the lines that name the device and its driver. */
#ifndef OPENCL_VERDICTS_H
#define OPENCL_VERDICTS_H

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

enum { FAULT_SIZE = 128 };

/* False if there is no home for it. */
bool verdicts_path(const char *identity, char path[PATH_MAX]);

/* The lines, from malloc. NULL unless the whole file is good. */
char *load_verdicts(const char *identity);

/* These three take NULL for no lines. */
bool has_passed(const char *lines, const char *test, uint64_t key);
bool has_any_failure(const char *lines);
bool find_failure(const char *lines, uint64_t key, char fault[FAULT_SIZE]);

/* Replaces the test's line; `fault` is empty for a pass. Of two processes that store at once, one
 * may lose its verdict. That costs a later process the test, as does a cache that is not writable.
 */
bool store_verdict(const char *identity, const char *test, uint64_t key, const char *fault);

#endif
