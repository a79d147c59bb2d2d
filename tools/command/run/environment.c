/* What the program inherits from blasmux run. */
#include "run/run.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

void reserve_standard_streams(void) {
    /* Each open takes the lowest free number. An O_PATH descriptor cannot be read or written, and
     * nor can a folder be by a name such as /dev/stdout. */
    for (int file = 0; file <= STDERR_FILENO; file++)
        if (fcntl(file, F_GETFD) < 0 && open("/", O_PATH | O_CLOEXEC) < 0)
            refuse("cannot reserve descriptor %d: %s", file, strerror(errno));
}

static void extend_variable(const char *name, const char *value, bool goes_first) {
    const char *old = getenv(name);
    const bool has_old = old && *old;
    char *joined;
    if (asprintf(&joined, "%s%s%s", has_old && !goes_first ? old : value, has_old ? ":" : "",
                 !has_old     ? ""
                 : goes_first ? old
                              : value) < 0)
        refuse("no memory left");
    setenv(name, joined, 1);
    free(joined);
}

/* It lies beside libblasmux, and has the same version. */
static void preload_lapack(const char *library) {
    const char *version = strstr(basename(library), ".so");
    char *name;
    if (asprintf(&name, "%.*s-lapack%s", (int)(version - library), library, version) < 0)
        refuse("no memory left");
    extend_variable("LD_PRELOAD", name, false);
    free(name);
}

/* Preloaded, our symbols come before those of whatever BLAS the program has. */
void arrange_preload(bool takes_lapack) {
    char path[PATH_MAX];
    Dl_info library;
    if (!dladdr(bmx_version(), &library) || !realpath(library.dli_fname, path))
        refuse("cannot find libblasmux.so: %s", strerror(errno));
    if (strchr(path, ':'))
        refuse("the loader cannot preload %s, since its path has a colon", path);
    /* LD_PRELOAD splits at spaces too; LD_LIBRARY_PATH does not. */
    char *name = path;
    if (strchr(path, ' ')) {
        name = strrchr(path, '/');
        *name++ = '\0';
        extend_variable("LD_LIBRARY_PATH", path, true);
    }
    extend_variable("LD_PRELOAD", name, false);
    if (takes_lapack)
        preload_lapack(name);
    /* AddressSanitizer will not start behind a preloaded library otherwise. The user's own options
     * come later, and so count for more. */
    extend_variable("ASAN_OPTIONS", "verify_asan_link_order=0", true);
}

/* The program's processes reach it through our descriptor, so no file is ever left behind. */
ledger *share_ledger(void) {
    char path[64];
    const int file = memfd_create("blasmux-ledger", MFD_CLOEXEC);
    void *book = file >= 0 && ftruncate(file, sizeof(ledger)) == 0
                     ? mmap(NULL, sizeof(ledger), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
                     : MAP_FAILED;
    if (book == MAP_FAILED)
        refuse("cannot share memory with the program: %s", strerror(errno));
    snprintf(path, sizeof path, "/proc/%d/fd/%d", getpid(), file);
    setenv("BLASMUX_PRIVATE_LEDGER", path, 1);
    return book;
}
