#include "cuda/loader.h"

#include <cublas_v2.h>
#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

struct cusparse_functions cusparse;
struct cusolver_functions cusolver;
struct cublaslt_functions cublaslt;
struct geev_functions geev;
struct emulation_functions emulation;

bool has_cublaslt;
static bool has_cusparse, has_cusolver, has_emulation;

typedef struct {
    const char *name;
    void **function;
} symbol;

/* NVIDIA's wheels install into one folder, which the loader does not search. */
static void *open_beside_cublas(const char *file) {
    char path[PATH_MAX];
    Dl_info cublas;
    if (!dladdr((void *)cublasDgemm_64, &cublas))
        return NULL;
    snprintf(path, sizeof path, "%.*s%s", (int)(basename(cublas.dli_fname) - cublas.dli_fname),
             cublas.dli_fname, file);
    return dlopen(path, RTLD_NOW | RTLD_LOCAL);
}

/* The list ends with an empty entry. */
static bool load(const char *name, int major, const symbol *wanted) {
    char file[32];
    snprintf(file, sizeof file, "lib%s.so.%d", name, major);
    void *library = dlopen(file, RTLD_NOW | RTLD_NOLOAD);
    library = library ? library : open_beside_cublas(file);
    library = library ? library : dlopen(file, RTLD_NOW | RTLD_LOCAL);
    while (library && wanted->name && (*wanted->function = dlsym(library, wanted->name)))
        wanted++;
    return !wanted->name;
}

#define CUSPARSE_SYMBOL(name) {"cusparse" #name, (void **)&cusparse.name},
#define CUSOLVER_SYMBOL(name) {"cusolverDn" #name, (void **)&cusolver.name},
#define CUBLASLT_SYMBOL(name) {"cublasLt" #name, (void **)&cublaslt.name},

void find_cublaslt(void) {
    static const symbol wanted[] = {EACH_CUBLASLT_FUNCTION(CUBLASLT_SYMBOL){0}};
    has_cublaslt = load("cublasLt", CUBLAS_VER_MAJOR, wanted);
}

static void find_cusparse(void) {
    static const symbol wanted[] = {EACH_CUSPARSE_FUNCTION(CUSPARSE_SYMBOL){0}};
    has_cusparse = load("cusparse", CUSPARSE_VER_MAJOR, wanted);
}

static void find_cusolver(void) {
    static const symbol wanted[] = {EACH_CUSOLVER_FUNCTION(CUSOLVER_SYMBOL){0}};
    static const symbol recent[] = {{"cusolverDnXgeev_bufferSize", (void **)&geev.size},
                                    {"cusolverDnXgeev", (void **)&geev.run},
                                    {0}};
    has_cusolver = load("cusolver", CUSOLVER_VER_MAJOR, wanted);
    load("cusolver", CUSOLVER_VER_MAJOR, recent);
}

static void find_emulation(void) {
    static const symbol wanted[] = {
        {"cublasSetEmulationStrategy", (void **)&emulation.set_strategy},
        {"cublasSetFixedPointEmulationMantissaBitCountPointer", (void **)&emulation.set_verdict},
        {0}};
    has_emulation = load("cublas", CUBLAS_VER_MAJOR, wanted);
}

bool load_emulation(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_emulation);
    return has_emulation;
}

bool load_cusparse(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_cusparse);
    return has_cusparse;
}

bool load_cusolver(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_cusolver);
    return has_cusolver;
}
