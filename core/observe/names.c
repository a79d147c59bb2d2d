#include "observe/names.h"

#include "base/numbers.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool append_pattern(char path[PATH_MAX], const char *pattern) {
    size_t length = strlen(path);
    for (const char *at = pattern; *at && length < PATH_MAX; at++) {
        const bool is_id = at[0] == '%' && at[1] == 'p';
        length += (size_t)snprintf(path + length, PATH_MAX - length, is_id ? "%d" : "%c",
                                   is_id ? getpid() : *at);
        at += is_id;
    }
    return length < PATH_MAX;
}

int descriptor_named(const char *name) {
    static const char *const streams[] = {"/dev/stdin", "/dev/stdout", "/dev/stderr"};
    static const char *const folders[] = {"/dev/fd/", "/proc/self/fd/"};
    for (int file = 0; file < COUNT_OF(streams); file++)
        if (strcmp(name, streams[file]) == 0)
            return file;
    for (int at = 0; at < COUNT_OF(folders); at++) {
        const size_t length = strlen(folders[at]);
        if (strncmp(name, folders[at], length) != 0)
            continue;
        char *rest;
        const long file = strtol(name + length, &rest, 10);
        return rest > name + length && !*rest && file >= 0 && file <= INT_MAX ? (int)file : -1;
    }
    return -1;
}
