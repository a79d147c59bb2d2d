/* Loads each plugin that it is given, as the library would. The library leaves a plugin alone on a
 * machine without its driver, so nothing else there would notice that it is broken. */
#include <blasmux/backend.h>

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

static const char *problem_of(const char *path) {
    void *handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    const bmx_backend *backend = handle ? dlsym(handle, "bmx_plugin") : NULL;
    if (!backend)
        return dlerror();
    return backend->abi == BMX_BACKEND_ABI ? missing_slot(backend)
                                           : "it was built for another plugin ABI";
}

int main(int argc, char **argv) {
    bool has_failed = argc < 2;
    printf("1..%d\n", argc - 1);
    for (int at = 1; at < argc; at++) {
        const char *problem = problem_of(argv[at]);
        printf("%s %d - %s loads%s%s\n", problem ? "not ok" : "ok", at, basename(argv[at]),
               problem ? ": " : "", problem ? problem : "");
        has_failed |= problem != NULL;
    }
    return has_failed;
}
