#include "base/settings.h"

#include "base/error.h"
#include "base/numbers.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

static settings current;

/* secure_getenv, because these name libraries and files that a set-uid program must not trust. */
static char *variable(const char *name) {
    const char *value = secure_getenv(name);
    char *copy = value ? strdup(value) : NULL;
    if (copy && *trim(copy))
        return copy;
    free(copy);
    return NULL;
}

static bool read_switch(const char *name, bool if_unset) {
    static const char *const words[] = {"0", "1", "no", "yes", "off", "on", "false", "true"};
    char *value = variable(name);
    int found = 0;
    while (value && found < COUNT_OF(words) && strcasecmp(value, words[found]) != 0)
        found++;
    if (found == COUNT_OF(words))
        notice("%s=%s is neither 0 nor 1; taking it as 1", name, value);
    const bool is_on = value ? found == COUNT_OF(words) || found % 2 == 1 : if_unset;
    free(value);
    return is_on;
}

static int64_t read_size(const char *name, int64_t smallest, const char *expected) {
    char *value = variable(name);
    int64_t size = 0;
    if (value && (!parse_size(value, &size) || size < smallest)) {
        notice("%s=%s is not %s; ignoring it", name, value, expected);
        size = 0;
    }
    free(value);
    return size;
}

static void read_settings(void) {
    current.backend = variable("BLASMUX_BACKEND");
    current.trace = variable("BLASMUX_TRACE");
    current.profile = variable("BLASMUX_PROFILE");
    current.verify = variable("BLASMUX_VERIFY");
    current.trace_folder = variable("BLASMUX_PRIVATE_TRACE_FOLDER");
    current.strict = read_switch("BLASMUX_STRICT", false);
    current.takes_lapack = read_switch("BLASMUX_LAPACK", true);
    current.takes_only_lapack = read_switch("BLASMUX_PRIVATE_ONLY_LAPACK", false);
    current.lapack_block = read_size("BLASMUX_PRIVATE_LAPACK_BLOCK", 1, "a count from 1 up");
    current.keeps = read_switch("BLASMUX_KEEP", false);
    const int64_t min_kept = read_size("BLASMUX_PRIVATE_MIN_KEPT", 1, "a size from 1 up");
    /* A smaller matrix is sent in less time than it takes to watch it. */
    current.min_kept_bytes = min_kept ? min_kept : 8 * MIB;
    current.verify_every = max(1, read_size("BLASMUX_VERIFY_EVERY", 1, "a count from 1 up"));
    current.device_memory =
        read_size("BLASMUX_DEVICE_MEMORY", MIB, "a size from 1M up, such as 512M or 8G");
}

const settings *the_settings(void) {
    ONCE(read_settings);
    return &current;
}
