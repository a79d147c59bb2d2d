#include "cpu/library.h"

#include "cpu/callers.h"
#include "cpu/threads.h"
#include "imports.h"

#include <dlfcn.h>
#include <link.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MOST_LIBRARIES = 16, MOST_OBJECTS = 2048 };

/* In order of preference. The loader expands $LIB to the system's own library folder. */
static const struct {
    const char *name, *files[4];
} known[] = {
    {"openblas", {"libopenblas.so.0", "libopenblas.so"}},
    {"blis", {"libblis.so.4", "libblis.so.3", "libblis.so"}},
    {"mkl", {"libmkl_rt.so.3", "libmkl_rt.so.2", "libmkl_rt.so"}},
    {"reference", {"/usr/$LIB/blas/libblas.so.3"}},
};
enum { KNOWN = sizeof known / sizeof *known };

static const bmx_family plain = {"", "", 4};

static bmx_device libraries[MOST_LIBRARIES];
static _Atomic int library_count;

bmx_device *library_at(int index) {
    return index < library_count ? &libraries[index] : NULL;
}

void *symbol_of(void *handle, const bmx_family *family, const char *name) {
    char spelled[96];
    snprintf(spelled, sizeof spelled, "%s%s%s", family->prefix, name, family->suffix);
    return dlsym(handle, spelled);
}

static const char *path_of(void *handle) {
    struct link_map *map;
    return dlinfo(handle, RTLD_DI_LINKMAP, (void *)&map) == 0 ? map->l_name : "?";
}

/* As 32 bits this length is 3; as 64 it is negative, and the product is 0. */
static int probed_integer_size(bmx_function sdot) {
    const float ones[] = {1, 1, 1};
    const int64_t length = 3 - (INT64_C(1) << 32);
    return ((float (*)(int64_t, const float *, int64_t, const float *, int64_t))sdot)(
               length, ones, 1, ones, 1) == 3
               ? 4
               : 8;
}

static void write_description(bmx_device *library, const bmx_family *family) {
    const char *(*config)(void) = symbol_of(library->handle, family, "openblas_get_config");
    const char *(*blis)(void) = dlsym(library->handle, "bli_info_get_version_str");
    snprintf(library->description, sizeof library->description, "%s%s%s%s",
             config ? config()
             : blis ? "BLIS "
                    : "",
             !config && blis ? blis() : "", config || blis ? ", " : "", path_of(library->handle));
}

static bmx_status load_functions(bmx_device *library, const bmx_family *family) {
    const char *path = path_of(library->handle);
    for (int variant = 0; variant < BMX_VARIANTS; variant++) {
        const char *name = cblas_names[variant];
        library->functions[variant] = name ? symbol_of(library->handle, family, name) : NULL;
        /* CBLAS gained csrot and zdrot only lately, and our kernel can stand in. */
        const bool is_optional =
            variant == BMX_VARIANT(BMX_ROT, BMX_CF32) || variant == BMX_VARIANT(BMX_ROT, BMX_CF64);
        if (name && !library->functions[variant] && !is_optional)
            return report(BMX_ERR_UNAVAILABLE, "%s lacks the symbol %s%s%s", path, family->prefix,
                          name, family->suffix);
    }
    bind_to_itself(library->handle);
    library->integer_size = probed_integer_size(library->functions[BMX_VARIANT(BMX_DOT, BMX_F32)]);
    if (library->integer_size != family->integer_size)
        return report(BMX_ERR_UNAVAILABLE, "%s takes %d-bit integers, where %d-bit ones are needed",
                      path, 8 * library->integer_size, 8 * family->integer_size);
    return BMX_OK;
}

/* The library lets one thread at a time find a device, so adding needs no lock. */
static bmx_status add_library(const bmx_device *library, int *index) {
    if (library_count == MOST_LIBRARIES)
        return report(BMX_ERR_UNAVAILABLE, "more than %d CPU libraries", MOST_LIBRARIES);
    *index = library_count;
    libraries[*index] = *library;
    library_count++;
    return BMX_OK;
}

/* A handle that is refused stays open: unloading a BLAS with running threads can crash. */
static bmx_status adopt(void *handle, const bmx_family *family, int *index) {
    const bmx_function dgemm = symbol_of(handle, family, "cblas_dgemm");
    for (*index = 0; *index < library_count; ++*index)
        if (libraries[*index].functions[BMX_VARIANT(BMX_GEMM, BMX_F64)] == dgemm)
            return BMX_OK;
    if (dlsym(handle, "bmx_version"))
        return report(BMX_ERR_UNAVAILABLE, "%s is blasmux itself, or depends on it",
                      path_of(handle));
    announce_library();
    bmx_device library = {.handle = handle};
    const bmx_status status = load_functions(&library, family);
    if (status != BMX_OK)
        return status;
    write_description(&library, family);
    adopt_threads(&library, family);
    return add_library(&library, index);
}

static bmx_status open_first(const char *const *files, int *index) {
    for (const char *const *file = files; *file; file++) {
        void *handle = dlopen(*file, RTLD_NOW | RTLD_LOCAL);
        if (handle)
            return adopt(handle, &plain, index);
        if (file == files)
            report(BMX_ERR_UNAVAILABLE, "%s", dlerror());
    }
    return BMX_ERR_UNAVAILABLE;
}

typedef struct {
    char *names[MOST_OBJECTS];
    int count;
} object_list;

static int list_object(struct dl_phdr_info *object, size_t size, void *data) {
    object_list *list = data;
    (void)size;
    /* Opening the others too would, during exit, run the constructors of finished libraries again.
     */
    if (*object->dlpi_name && names_symbol(object, "cblas_dgemm"))
        list->names[list->count++] = strdup(object->dlpi_name);
    return list->count == MOST_OBJECTS;
}

static bool adopt_if_defines(const char *object, const bmx_family *family, int *index) {
    void *handle = object ? dlopen(object, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    if (!handle)
        return false;
    void *function = symbol_of(handle, family, "cblas_dgemm");
    Dl_info owner;
    if (function && dladdr(function, &owner) && strcmp(owner.dli_fname, object) == 0)
        return adopt(handle, family, index) == BMX_OK;
    dlclose(handle);
    return false;
}

static bool adopt_loaded(const bmx_family *family, int *index) {
    object_list list = {.count = 0};
    bool found = false;
    dl_iterate_phdr(list_object, &list);
    for (int at = 0; at < list.count; at++) {
        found = found || adopt_if_defines(list.names[at], family, index);
        free(list.names[at]);
    }
    return found;
}

static bmx_status find_default(const bmx_family *family, int *index) {
    if (adopt_loaded(family, index) || adopt_loaded(&plain, index))
        return BMX_OK;
    for (int at = 0; at < KNOWN; at++)
        if (open_first(known[at].files, index) == BMX_OK)
            return BMX_OK;
    return open_first(known[0].files, index);
}

bmx_status find_library(const char *qualifier, const bmx_family *family, int *index) {
    if (!qualifier)
        return find_default(family, index);
    for (int at = 0; at < KNOWN; at++)
        if (strcasecmp(qualifier, known[at].name) == 0)
            return open_first(known[at].files, index);
    /* The number is how traces and bmx_ran_on name a library; 0 is at least the default. */
    if (qualifier[strspn(qualifier, "0123456789")] == '\0') {
        const long wanted = strtol(qualifier, NULL, 10);
        *index = (int)wanted;
        if (wanted < library_count)
            return BMX_OK;
        if (wanted == 0)
            return find_default(family, index);
    }
    if (!strchr(qualifier, '/') && !strstr(qualifier, ".so"))
        return report(
            BMX_ERR_ARGUMENT,
            "no CPU library is called \"%s\"; use openblas, blis, mkl, reference or a path",
            qualifier);
    return open_first((const char *const[]){qualifier, NULL}, index);
}
