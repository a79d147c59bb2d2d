/* As PoCL's threads do with kernels: a library comes with the driver, and is unloaded and loaded
 * elsewhere just after blasmux has listed it. */
#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

static const char kernel_library[] = "libanl.so.1";

void *dlopen(const char *path, int mode) {
    static void *kernel;
    void *(*const load)(const char *, int) = dlsym(RTLD_NEXT, "dlopen");
    Dl_info old;
    struct link_map *map;
    if (path && strstr(path, "faulty.so") && !kernel)
        kernel = load(kernel_library, RTLD_NOW);
    if (!path || !kernel || !strstr(path, kernel_library) ||
        dlinfo(kernel, RTLD_DI_LINKMAP, (void *)&map) || !dladdr(map->l_ld, &old))
        return load(path, mode);
    dlclose(kernel);
    if (mmap(old.dli_fbase, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == old.dli_fbase)
        fputs("the library has moved\n", stderr);
    kernel = load(kernel_library, RTLD_NOW);
    return load(kernel_library, mode);
}
