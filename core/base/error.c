#include "base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static _Thread_local char message[MESSAGE_SIZE];

/* Descriptors 0 to 2 when the library was loaded. */
static struct {
    bool was_inherited;
    dev_t device;
    ino_t inode;
} streams[STDERR_FILENO + 1];

bmx_status set_error(bmx_status status, const char *format, ...) {
    char text[MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    memcpy(message, text, strlen(text) + 1);
    return status;
}

/* A descriptor that closes on exec did not come through one: the program opened it. */
static bool survives_exec(int file) {
    return fcntl(file, F_GETFD) == 0;
}

static void record_streams(void) {
    KEEP_ERRNO;
    for (int file = 0; file <= STDERR_FILENO; file++) {
        struct stat status = {0};
        streams[file].was_inherited = survives_exec(file) && fstat(file, &status) == 0;
        streams[file].device = status.st_dev;
        streams[file].inode = status.st_ino;
    }
}

/* Another library's constructor may call us before ours has run. */
__attribute__((constructor)) static void need_streams(void) {
    ONCE(record_streams);
}

bool is_standard_stream(int file) {
    struct stat status;
    need_streams();
    if (!streams[file].was_inherited)
        return false;
    /* The program may have redirected it, with dup2 or freopen. */
    return survives_exec(file) ||
           (fstat(file, &status) == 0 && status.st_dev == streams[file].device &&
            status.st_ino == streams[file].inode);
}

static int write_all(int file, const char *text, size_t length) {
    while (length > 0) {
        const ssize_t written = TEMP_FAILURE_RETRY(write(file, text, length));
        if (written <= 0)
            return written < 0 ? errno : ENOSPC;
        text += written;
        length -= (size_t)written;
    }
    return 0;
}

int write_without_signals(int file, const char *text, size_t length) {
    sigset_t signals, mask, pending;
    UNCANCELLABLE;
    sigemptyset(&signals);
    sigaddset(&signals, SIGPIPE);
    sigaddset(&signals, SIGXFSZ);
    sigaddset(&signals, SIGTTOU);
    pthread_sigmask(SIG_BLOCK, &signals, &mask);
    sigpending(&pending);
    const int error = write_all(file, text, length);
    /* Take back the signal that the write raised, unless it merged with one of the program's. */
    const int raised = error == EPIPE ? SIGPIPE : error == EFBIG ? SIGXFSZ : 0;
    if (raised && !sigismember(&pending, raised)) {
        sigemptyset(&signals);
        sigaddset(&signals, raised);
        sigtimedwait(&signals, NULL, &(struct timespec){0});
    }
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
    return error;
}

/* Not through stdio, where it would set the error flag and orientation of the program's stream. */
void notice(const char *format, ...) {
    KEEP_ERRNO;
    char text[2 * MESSAGE_SIZE] = "blasmux: ";
    size_t length = strlen(text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text + length, sizeof text - length, format, arguments);
    va_end(arguments);
    length = strlen(text);
    text[length++] = '\n';
    if (is_standard_stream(STDERR_FILENO))
        write_without_signals(STDERR_FILENO, text, length);
}

const char *bmx_error(void) {
    return message;
}

const char *bmx_version(void) {
    return BMX_VERSION;
}
