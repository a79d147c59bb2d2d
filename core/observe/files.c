#include "observe/files.h"

#include "base/error.h"
#include "observe/names.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { MIN_DESCRIPTOR = STDERR_FILENO + 1, HIGH_DESCRIPTOR = 512 };

static char start_folder[PATH_MAX];
static int start_folder_error;
static bool is_forked;

static void record_start_folder(void) {
    KEEP_ERRNO;
    start_folder_error = getcwd(start_folder, sizeof start_folder) ? 0 : errno;
}

/* Another library's constructor may call us before ours has run. */
__attribute__((constructor)) static void need_start_folder(void) {
    ONCE(record_start_folder);
}

void note_fork(void) {
    is_forked = true;
}

int open_private(const char *path, int flags) {
    return make_private(open(path, flags | O_CLOEXEC | O_NOCTTY, 0666));
}

int make_private(int first) {
    if (first < 0)
        return -1;
    /* RLIMIT_NOFILE may leave no room that high. */
    int file = -1;
    for (int lowest = HIGH_DESCRIPTOR; file < 0 && lowest >= MIN_DESCRIPTOR; lowest /= 2)
        file = fcntl(first, F_DUPFD_CLOEXEC, lowest);
    close(first);
    return file;
}

/* Gives 0 or an error number. */
static int make_path(char path[PATH_MAX], const char *pattern, const char *literal) {
    if (literal && strncmp(pattern, literal, strlen(literal)) == 0) {
        snprintf(path, PATH_MAX, "%s", literal);
        pattern += strlen(literal);
    } else if (*pattern != '/') {
        need_start_folder();
        if (start_folder_error)
            return start_folder_error;
        if (snprintf(path, PATH_MAX, "%s/", start_folder) >= PATH_MAX)
            return ENAMETOOLONG;
    }
    const bool needs_suffix =
        is_forked && !strstr(pattern, "%p") && strncmp(pattern, "/dev/", 5) != 0;
    const bool fits =
        append_pattern(path, pattern) && (!needs_suffix || append_pattern(path, ".%p"));
    return fits ? 0 : ENAMETOOLONG;
}

int open_output(const char *variable, const char *pattern, const char *literal, int flags) {
    char path[PATH_MAX] = "";
    const int named = descriptor_named(pattern);
    const bool is_closed = named >= 0 && named <= STDERR_FILENO && !is_standard_stream(named);
    const int error = is_closed ? EBADF : make_path(path, pattern, literal);
    /* The file behind a descriptor holds the program's output too. */
    if (named >= 0)
        flags = (flags & ~O_TRUNC) | O_APPEND;
    const int file = error ? -1 : open_private(path, O_WRONLY | O_CREAT | flags);
    if (file < 0)
        notice("%s: cannot write %s: %s", variable, error ? pattern : path,
               strerror(error ? error : errno));
    return file;
}
