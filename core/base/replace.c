#include "base/replace.h"

#include "base/scoped.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

static char *beside(const char *path, const char *name) {
    char *joined;
    const int folder_length = *name == '/' ? 0 : (int)(basename(path) - path);
    return asprintf(&joined, "%.*s%s", folder_length, path, name) < 0 ? NULL : joined;
}

/* N if `link` is /proc/self/fd/N under any name, or -1. */
static int descriptor_behind(const char *link) {
    char own[PATH_MAX];
    struct stat a, b;
    snprintf(own, sizeof own, "/proc/self/fd/%s", basename(link));
    const bool is_own =
        lstat(link, &a) == 0 && lstat(own, &b) == 0 && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
    return is_own ? (int)strtol(basename(link), NULL, 10) : -1;
}

/* Unlike realpath, this follows a link to a file yet to be made, and stops at a descriptor. */
static char *follow_links(const char *path, int *descriptor) {
    char *target = strdup(path), next[PATH_MAX];
    for (int links = 0; target && links <= MAXSYMLINKS; links++) {
        const ssize_t length = readlink(target, next, sizeof next - 1);
        *descriptor = length < 0 ? -1 : descriptor_behind(target);
        if (length < 0 || *descriptor >= 0)
            return target;
        next[length] = '\0';
        char *link = target;
        target = beside(link, next);
        free(link);
    }
    errno = target ? ELOOP : ENOMEM;
    free(target);
    return NULL;
}

/* mkstemp would ignore the umask and the folder's default permissions. */
static int open_temporary(replacement *r, mode_t mode) {
    uint64_t random;
    char name[40];
    if (getrandom(&random, sizeof random, 0) < 0)
        return -1;
    snprintf(name, sizeof name, ".blasmux-%016" PRIx64 ".tmp", random);
    r->temporary = beside(r->target, name);
    return r->temporary ? open(r->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode) : -1;
}

static int open_target(replacement *r, const char *path) {
    struct stat old;
    if (stat(path, &old) != 0)
        return errno == ENOENT ? open_temporary(r, DEFFILEMODE) : -1;
    if (!S_ISREG(old.st_mode))
        return open(path, O_WRONLY | O_NOCTTY | O_CLOEXEC);
    /* rename would replace a read-only file. */
    if (eaccess(path, W_OK) != 0)
        return -1;
    const int descriptor = open_temporary(r, old.st_mode & S_IRWXU);
    if (descriptor >= 0) {
        /* Each as far as this user and the file system allow. */
        (void)!fchown(descriptor, (uid_t)-1, old.st_gid);
        fchmod(descriptor, old.st_mode & ACCESSPERMS);
        (void)!fchown(descriptor, old.st_uid, (gid_t)-1);
    }
    return descriptor;
}

/* In a program that has closed a standard stream, its messages would land in our file. */
static int above_standard_streams(int descriptor) {
    if (descriptor < 0 || descriptor > STDERR_FILENO)
        return descriptor;
    const int moved = fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(descriptor);
    return moved;
}

static void release(replacement *r) {
    free(r->target);
    free(r->temporary);
    *r = (replacement){0};
}

bool replace_begin(replacement *r, const char *path) {
    int descriptor = -1;
    *r = (replacement){.target = follow_links(path, &descriptor)};
    if (!r->target)
        return false;
    if (descriptor == STDOUT_FILENO)
        fflush(stdout);
    /* Opening /dev/stdout anew would lose its place in a file that it is redirected to. */
    descriptor = descriptor >= 0 ? fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1)
                                 : open_target(r, path);
    if (descriptor < 0) {
        release(r);
        return false;
    }
    descriptor = above_standard_streams(descriptor);
    r->file = descriptor < 0 ? NULL : fdopen(descriptor, "w");
    if (r->file)
        return true;
    if (descriptor >= 0)
        close(descriptor);
    replace_abandon(r);
    return false;
}

static bool close_file(replacement *r) {
    if (fflush(r->file) != 0)
        return false;
    if (ferror(r->file)) {
        errno = EIO;
        return false;
    }
    /* Some file systems find out only here that the disk is full. */
    if (r->temporary && fsync(fileno(r->file)) != 0)
        return false;
    FILE *file = r->file;
    r->file = NULL;
    return fclose(file) == 0;
}

bool replace_commit(replacement *r) {
    if (!close_file(r) || (r->temporary && rename(r->temporary, r->target) != 0)) {
        replace_abandon(r);
        return false;
    }
    release(r);
    return true;
}

void replace_abandon(replacement *r) {
    KEEP_ERRNO;
    if (r->file)
        fclose(r->file);
    if (r->temporary)
        unlink(r->temporary);
    release(r);
}
