/* loader LIBRARY... loads each, calls its `work` and unloads it, but leaves the last one loaded. It
 * links no BLAS. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    for (int at = 1; at < argc; at++) {
        void *library = dlopen(argv[at], RTLD_NOW);
        if (!library) {
            fprintf(stderr, "%s\n", dlerror());
            return EXIT_FAILURE;
        }
        ((void (*)(void))dlsym(library, "work"))();
        if (at < argc - 1)
            dlclose(library);
    }
    return EXIT_SUCCESS;
}
