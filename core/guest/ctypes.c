#include "guest/ctypes.h"

#include "elf/imports.h"
#include "elf/walk.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

typedef struct copy {
    struct copy *next;
    struct dl_phdr_info loaded;
    char path[];
} copy;

static int append_copy(struct dl_phdr_info *loaded, size_t size, void *context) {
    copy ***end = context, *made = malloc(sizeof *made + strlen(loaded->dlpi_name) + 1);
    (void)size;
    if (!made)
        return 1;
    *made = (copy){NULL, *loaded};
    made->loaded.dlpi_name = memcpy(made->path, loaded->dlpi_name, strlen(loaded->dlpi_name) + 1);
    **end = made;
    *end = &made->next;
    return 0;
}

static int walk_copies(int (*step)(struct dl_phdr_info *, size_t, void *), void *data) {
    copy *first = NULL, **end = &first;
    const bool is_whole = walk_objects(append_copy, (void *)&end) == 0;
    int result = 0;
    for (copy *one = first; one; one = first) {
        if (is_whole && result == 0)
            result = step(&one->loaded, sizeof one->loaded, data);
        first = one->next;
        free(one);
    }
    return is_whole ? result : dl_iterate_phdr(step, data);
}

/* The tail call leaves RTLD_NEXT its meaning. */
static void *guarded_dlsym(void *handle, const char *name) {
    if (strcmp(name, "dl_iterate_phdr") != 0)
        return dlsym(handle, name);
    return dlsym(handle, name) ? (void *)walk_copies : NULL;
}

static void *guarded_function(const char *name, void *current, void *context) {
    (void)current;
    (void)context;
    return strcmp(name, "dlsym") == 0 ? (void *)guarded_dlsym : NULL;
}

/* Some interpreters have the module built in. */
void guard_if_ctypes(const elf_object *object) {
    if (defined_in(object, "PyInit__ctypes") || defined_in(object, "Py_Initialize"))
        rebind_imports(object, guarded_function, NULL);
}
