/* The files of --trace and --profile. */
#include "run/run.h"

#include "base/text.h"
#include "observe/names.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { FOR_WRITING = O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_NOCTTY };

static void expand(char path[PATH_MAX], const char *option, const char *name) {
    *path = '\0';
    if (!*name)
        refuse("%s needs the name of a file", option);
    if (!append_pattern(path, name))
        refuse("%s: cannot write %s: %s", option, name, strerror(ENAMETOOLONG));
}

static void check_trace(const char *name) {
    char path[PATH_MAX];
    expand(path, "--trace", name);
    /* With a %p, the name is ours and not the program's: leave no such file behind. */
    const int trial = strstr(name, "%p") ? open(path, FOR_WRITING | O_EXCL, 0666) : -1;
    if (trial >= 0) {
        close(trial);
        unlink(path);
        return;
    }
    /* It stays open, or the reader of a named pipe would see its end before the first line. */
    if (open(path, FOR_WRITING, 0666) < 0)
        refuse("--trace: cannot write %s: %s", name, strerror(errno));
}

/* The name becomes absolute, since the program may start its children in other folders. */
void arrange_trace(char *name) {
    char folder[PATH_MAX], *path;
    /* The library trims its variables. */
    check_trace(trim(name));
    if (*name == '/') {
        setenv("BLASMUX_TRACE", name, 1);
        return;
    }
    if (!getcwd(folder, sizeof folder) || asprintf(&path, "%s/%s", folder, name) < 0)
        refuse("--trace: cannot write %s: %s", name, strerror(errno));
    setenv("BLASMUX_TRACE", path, 1);
    path[strlen(folder) + 1] = '\0';
    if (strstr(folder, "%p"))
        setenv("BLASMUX_PRIVATE_TRACE_FOLDER", path, 1);
    free(path);
}

FILE *open_profile(const char *name) {
    char path[PATH_MAX];
    expand(path, "--profile", name);
    /* The file behind a name such as /dev/stdout holds the program's output too. */
    const int descriptor =
        open(path, FOR_WRITING | (descriptor_named(name) < 0 ? O_TRUNC : 0), 0666);
    FILE *file = descriptor >= 0 ? fdopen(descriptor, "a") : NULL;
    if (!file)
        refuse("--profile: cannot write %s: %s", name, strerror(errno));
    return file;
}
