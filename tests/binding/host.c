/* host STEP...
 *   open:PATH, lazy:PATH, global:PATH  load a library
 *   close:N                            unload the N-th, from 0
 *   call:N:NAME                        call that one's function; N is - for the program's own
 *   tail:N                             call its tail_sdot from here, with arguments of either width
 */
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_LIBRARIES = 8 };

static void *must_have(void *found) {
    if (!found) {
        fprintf(stderr, "%s\n", dlerror());
        exit(EXIT_FAILURE);
    }
    return found;
}

/* As 32 bits the length is 2. As 64 it is negative, and the product is 0. */
static void call_tail(void *library) {
    float (*sdot)(const void *, const void *, const void *, const void *, const void *) =
        must_have(dlsym(library, "tail_sdot"));
    const int64_t n = 2 - (INT64_C(1) << 32), one = 1;
    const float x[] = {3, 4};
    printf("tail %g\n", sdot(&n, x, &one, x, &one));
}

int main(int argc, char **argv) {
    void *libraries[MAX_LIBRARIES] = {NULL};
    for (int at = 1, count = 0; at < argc && count < MAX_LIBRARIES; at++) {
        char *rest = argv[at];
        const char *step = strsep(&rest, ":");
        if (strstr("open lazy global", step)) {
            const int mode = *step == 'l'   ? RTLD_LAZY
                             : *step == 'g' ? RTLD_NOW | RTLD_GLOBAL
                                            : RTLD_NOW;
            libraries[count++] = must_have(dlopen(rest, mode));
            continue;
        }
        void *library = *rest == '-' ? RTLD_DEFAULT : libraries[*rest - '0'];
        if (strcmp(step, "close") == 0)
            dlclose(must_have(library));
        else if (strcmp(step, "tail") == 0)
            call_tail(library);
        else
            ((void (*)(void))must_have(dlsym(library, rest + 2)))();
    }
    return EXIT_SUCCESS;
}
