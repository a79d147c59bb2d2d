#include "cuda/loader.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>

struct cusparse_functions cusparse;

static bool is_loaded;

#define FIND_FUNCTION(name) {"cusparse" #name, (void **)&cusparse.name},

static void load(void) {
    static const struct {
        const char *name;
        void **function;
    } wanted[] = {EACH_CUSPARSE_FUNCTION(FIND_FUNCTION)};
    char file[32];
    snprintf(file, sizeof file, "libcusparse.so.%d", CUSPARSE_VER_MAJOR);
    void *library = dlopen(file, RTLD_NOW | RTLD_LOCAL);
    size_t found = 0;
    while (library && found < sizeof wanted / sizeof *wanted &&
           (*wanted[found].function = dlsym(library, wanted[found].name)))
        found++;
    is_loaded = found == sizeof wanted / sizeof *wanted;
}

bool load_cusparse(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    return is_loaded;
}
