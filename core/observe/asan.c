/* AddressSanitizer's shared runtime refuses to start behind a preloaded library, in case that one
 * replaces malloc. We replace nothing that it intercepts.
 *
 * `blasmux run` says so in ASAN_OPTIONS, but a wrapper script may set that variable anew. The
 * runtime also asks this function, and finds ours only if we were loaded before it. */
#include <blasmux/base.h>

/* It is called before the runtime is ready for instrumented code. */
BMX_API __attribute__((no_sanitize("address", "undefined"))) const char *
__asan_default_options(void) {
    return "verify_asan_link_order=0";
}
