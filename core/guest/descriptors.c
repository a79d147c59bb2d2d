#include "guest/descriptors.h"

#include "base/loader.h"
#include "base/scoped.h"
#include "elf/imports.h"

#include <blasmux/backend.h>

#include <fcntl.h>
#include <fnmatch.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

unsigned fill_standard_descriptors(void) {
    for (unsigned filled = 0;;) {
        const int file = open("/", O_PATH | O_CLOEXEC);
        if (file > STDERR_FILENO)
            close(file);
        if (file < 0 || file > STDERR_FILENO)
            return filled;
        filled |= 1U << file;
    }
}

/* Another thread may have put a file of its own there since. */
void free_standard_descriptors(unsigned filled) {
    for (int file = 0; file <= STDERR_FILENO; file++) {
        const int flags = filled & 1U << file ? fcntl(file, F_GETFL) : -1;
        if (flags >= 0 && flags & O_PATH)
            close(file);
    }
}

enum { MAX_WATCHED = 16, MAX_DESCRIPTORS = 1024 };

/* A driver closes some of them itself, but never all. */
static struct {
    int file;
    dev_t device;
} watched[MAX_WATCHED];
static atomic_int watched_count;

bool are_driver_descriptors_closed(void) {
    struct stat status;
    KEEP_ERRNO;
    const int count = watched_count;
    int at = 0;
    while (at < count &&
           (fstat(watched[at].file, &status) != 0 || status.st_rdev != watched[at].device))
        at++;
    return count > 0 && at == count;
}

/* A driver's own threads and exit handlers go on using its numbers. */
static ssize_t guarded_write(int file, const void *data, size_t size) {
    return are_driver_descriptors_closed() ? (ssize_t)size : write(file, data, size);
}

static ssize_t guarded_read(int file, void *data, size_t size) {
    return read(are_driver_descriptors_closed() ? -1 : file, data, size);
}

static int guarded_close(int file) {
    return are_driver_descriptors_closed() ? 0 : close(file);
}

static void *guarded_function(const char *name, void *current, void *context) {
    (void)current;
    (void)context;
    return strcmp(name, "write") == 0   ? (void *)guarded_write
           : strcmp(name, "read") == 0  ? (void *)guarded_read
           : strcmp(name, "close") == 0 ? (void *)guarded_close
                                        : NULL;
}

static bool is_a_drivers(const char *name) {
    for (const bmx_catalog_entry *entry = bmx_catalog; entry->name; entry++)
        if (!entry->is_host && (fnmatch(entry->device_files, name, FNM_EXTMATCH) == 0 ||
                                fnmatch(entry->driver_libraries, name, FNM_EXTMATCH) == 0))
            return true;
    return false;
}

/* Without this, the driver is only not called again. */
static bool guard_if_driver(const elf_object *object, void *context) {
    (void)context;
    if (is_a_drivers(basename(object->path)))
        rebind_imports(object, guarded_function, NULL);
    return false;
}

static void guard_drivers(void *context) {
    visit_objects(guard_if_driver, context);
}

void watch_driver_descriptors(void) {
    static atomic_bool is_looking;
    if (atomic_exchange(&is_looking, true))
        return;
    int count = 0;
    for (int file = 0; file < MAX_DESCRIPTORS && count < MAX_WATCHED; file++) {
        char link[32], path[64] = "";
        struct stat status;
        snprintf(link, sizeof link, "/proc/self/fd/%d", file);
        if (fstat(file, &status) == 0 && S_ISCHR(status.st_mode) &&
            readlink(link, path, sizeof path - 1) > 0 && is_a_drivers(path)) {
            watched[count].file = file;
            watched[count++].device = status.st_rdev;
        }
    }
    watched_count = count;
    if (count > 0)
        with_loader_lock(guard_drivers, NULL);
    is_looking = count > 0;
}
