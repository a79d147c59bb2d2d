#include "device/plugins.h"

#include "base/error.h"
#include "base/ranks.h"
#include "base/settings.h"
#include "base/thread_pool.h"
#include "binding/takeover.h"
#include "device/catalog.h"
#include "device/gate.h"
#include "elf/imports.h"
#include "guest/driver.h"
#include "guest/mappings.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_PLUGINS = 16, PATH_SIZE = PATH_MAX + 64 };

static plugin plugins[MAX_PLUGINS];
static _Atomic int plugin_count;
static char library_folder[PATH_MAX];

static void find_library_folder(void) {
    Dl_info self;
    if (dladdr(library_folder, &self) && realpath(self.dli_fname, library_folder))
        *strrchr(library_folder, '/') = '\0';
}

/* Also at load time, since the library's path may be relative and the program may then chdir. */
__attribute__((constructor)) static void need_library_folder(void) {
    ONCE(find_library_folder);
}

static const char *path_of(const char *name, char path[PATH_SIZE]) {
    need_library_folder();
    snprintf(path, PATH_SIZE, "%s/blasmux/backends/%s.so", library_folder, name);
    return path;
}

bool plugin_exists(const char *name) {
    char path[PATH_SIZE];
    /* In a folder that is closed to us, dlopen names the cause. */
    return !strchr(name, '/') && (access(path_of(name, path), F_OK) == 0 || errno == EACCES);
}

bool plugin_is_loaded(const char *name) {
    int at = plugin_count - 1;
    while (at >= 0 && strcmp(plugins[at].name, name) != 0)
        at--;
    return at >= 0;
}

/* A plugin brings in its vendor's libraries, which are large. */
static bmx_status check_driver(const char *name) {
    const bmx_catalog_entry *entry = catalog_entry_called(name);
    if (!entry || entry->is_host)
        return BMX_OK;
    TRY(check_limits_for_driver());
    const char *problem = entry->driver_problem ? entry->driver_problem() : NULL;
    return problem ? fail(BMX_ERR_UNAVAILABLE, "%s", problem) : BMX_OK;
}

/* The Python package knows where pip put a vendor's libraries, and the loader does not. A library
 * of the same name that the program has loaded comes first, as it would by the loader's rules. */
static bmx_status load_needs(const char *name) {
    char variable[64];
    snprintf(variable, sizeof variable, "BLASMUX_PRIVATE_NEEDS_%s", name);
    char *paths = copy_of_variable(variable), *rest = paths;
    bmx_status status = BMX_OK;
    for (const char *path; status == BMX_OK && (path = strsep(&rest, ":"));)
        if (!dlopen(basename(path), RTLD_NOW | RTLD_NOLOAD) && !dlopen(path, RTLD_NOW))
            status = fail(BMX_ERR_UNAVAILABLE, "%s", dlerror());
    free(paths);
    return status;
}

/* A named CPU library is bound to itself. If a later takeover undid that, its calls would circle.
 */
static bool rebind_for_good(const void *address, import_choice choose, void *context) {
    return spare_imports_at(address) && rebind_imports_at(address, choose, context);
}

static bmx_status open_backend(const char *name, const bmx_backend **backend) {
    char path[PATH_SIZE];
    path_of(name, path);
    UNAVAILABLE_IF(!plugin_exists(name), "the plugin %s is not installed", path);
    TRY(check_driver(name));
    TRY(load_needs(name));
    void *handle = dlopen(path, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
    UNAVAILABLE_IF(!handle, "%s", dlerror());
    *backend = dlsym(handle, "bmx_plugin");
    UNAVAILABLE_IF(!*backend, "%s is not a blasmux plugin", path);
    UNAVAILABLE_IF((*backend)->abi != BMX_BACKEND_ABI,
                   "%s was built for plugin ABI %u, and this library has %d", path, (*backend)->abi,
                   BMX_BACKEND_ABI);
    UNAVAILABLE_IF(missing_slot(*backend), "%s lacks %s", path, missing_slot(*backend));
    static const bmx_services services = {set_error,    usable_cores, rank_cores,
                                          parallel_for, lacks_page,   populate_ahead,
                                          gate_install, find_definer, rebind_for_good};
    (*backend)->start(&services);
    return BMX_OK;
}

bmx_status plugin_load(const char *name, plugin **loaded) {
    for (*loaded = plugins; *loaded < plugins + plugin_count; ++*loaded)
        if (strcmp((*loaded)->name, name) == 0)
            return BMX_OK;
    static pthread_mutex_t listing = PTHREAD_MUTEX_INITIALIZER;
    const bmx_backend *backend;
    TRY(open_backend(name, &backend));
    LOCKED(&listing);
    UNAVAILABLE_IF(plugin_count == MAX_PLUGINS, "more than %d plugins", MAX_PLUGINS);
    *loaded = &plugins[plugin_count];
    (*loaded)->backend = backend;
    snprintf((*loaded)->name, sizeof(*loaded)->name, "%s", name);
    plugin_count++;
    return BMX_OK;
}

void plugins_mark_inherited(void) {
    for (int at = 0; at < plugin_count; at++)
        plugins[at].is_inherited = plugins[at].backend->transfers != NULL;
}
