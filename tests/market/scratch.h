/* Files in a temporary folder, which is the working one while the tests run. */
#ifndef TESTS_MARKET_SCRATCH_H
#define TESTS_MARKET_SCRATCH_H

#include "market/market.h"
#include "support.h"

int enter_scratch(void **state);
int leave_scratch(void **state);
#define RUN_IN_SCRATCH(tests)                                                                      \
    (cmocka_set_message_output(CM_OUTPUT_TAP),                                                     \
     cmocka_run_group_tests(tests, enter_scratch, leave_scratch))

void put_bytes(const char *path, const char *bytes, size_t size);
void put_text(const char *path, const char *text);

/* Valid until the next call, and followed by a NUL. `size` may be NULL. */
char *contents(const char *path, size_t *size);

#define assert_shell(command) assert_int_equal(system(command), 0)

#endif
