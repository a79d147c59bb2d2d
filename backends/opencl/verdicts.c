#include "opencl/verdicts.h"

#include "opencl/hash.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum { FILE_SIZE = 16384, LINE_SIZE = 80 };

/* The number goes up with the layout, and whenever an old pass must not count for a new test. */
#define FORMAT "blasmux-verdicts 1\n"
#define KEY "%016" PRIx64

bool verdicts_path(const char *identity, char path[PATH_MAX]) {
    const char *cache = secure_getenv("XDG_CACHE_HOME"), *home = secure_getenv("HOME");
    const bool has_cache = cache && *cache == '/';
    return (has_cache || (home && *home == '/')) &&
           snprintf(path, PATH_MAX, "%s%s/blasmux/opencl-" KEY ".verdicts",
                    has_cache ? cache : home, has_cache ? "" : "/.cache",
                    hash_text(EMPTY_HASH, identity)) < PATH_MAX;
}

static char *read_file(const char *path) {
    /* A pipe in its place must not hold us up. */
    const int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (file < 0)
        return NULL;
    char *text = calloc(FILE_SIZE, 1);
    if (text && read(file, text, FILE_SIZE - 1) < 0)
        *text = '\0';
    close(file);
    return text;
}

/* Cuts the last line off, and says whether it is the checksum of the rest. */
static bool take_checksum(char *text) {
    char found[LINE_SIZE], expected[LINE_SIZE];
    char *last = strstr(text, "\ncheck ");
    if (!last)
        return false;
    snprintf(found, sizeof found, "%s", last + 1);
    last[1] = '\0';
    snprintf(expected, sizeof expected, "check " KEY "\n", hash_text(EMPTY_HASH, text));
    return strcmp(found, expected) == 0;
}

char *load_verdicts(const char *identity) {
    char path[PATH_MAX];
    char *text = verdicts_path(identity, path) ? read_file(path) : NULL;
    if (text && take_checksum(text) && strncmp(text, FORMAT, strlen(FORMAT)) == 0 &&
        strncmp(text + strlen(FORMAT), identity, strlen(identity)) == 0) {
        /* Each line keeps the newline before it, so that a search can ask for a line's start. */
        const char *lines = text + strlen(FORMAT) + strlen(identity) - 1;
        return memmove(text, lines, strlen(lines) + 1);
    }
    free(text);
    return NULL;
}

bool has_passed(const char *lines, const char *test, uint64_t key) {
    char line[LINE_SIZE];
    snprintf(line, sizeof line, "\n%s " KEY " passed\n", test, key);
    return lines && strstr(lines, line);
}

bool has_any_failure(const char *lines) {
    return lines && strstr(lines, " failed ");
}

bool find_failure(const char *lines, uint64_t key, char fault[FAULT_SIZE]) {
    char middle[LINE_SIZE];
    const int length = snprintf(middle, sizeof middle, " " KEY " failed ", key);
    const char *found = lines ? strstr(lines, middle) : NULL;
    if (found)
        snprintf(fault, FAULT_SIZE, "%.*s", (int)strcspn(found + length, "\n"), found + length);
    return found;
}

static void drop_line(char *lines, const char *test) {
    char start[LINE_SIZE];
    snprintf(start, sizeof start, "\n%s ", test);
    char *line = strstr(lines, start);
    const char *next = line ? strchr(line + 1, '\n') : NULL;
    if (next)
        memmove(line, next, strlen(next) + 1);
}

static void make_parents(char *path) {
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
}

static bool replace_file(char *path, const char *text) {
    char draft[PATH_MAX + 8];
    struct rlimit limit;
    /* Writing past the limit would kill the program with SIGXFSZ. */
    if (getrlimit(RLIMIT_FSIZE, &limit) != 0 || limit.rlim_cur < strlen(text) + LINE_SIZE)
        return false;
    make_parents(path);
    snprintf(draft, sizeof draft, "%s.XXXXXX", path);
    const int file = mkostemp(draft, O_CLOEXEC);
    if (file < 0)
        return false;
    const bool is_written =
        dprintf(file, "%scheck " KEY "\n", text, hash_text(EMPTY_HASH, text)) > 0;
    if (close(file) == 0 && is_written && rename(draft, path) == 0)
        return true;
    unlink(draft);
    return false;
}

bool store_verdict(const char *identity, const char *test, uint64_t key, const char *fault) {
    char path[PATH_MAX], *text;
    if (!verdicts_path(identity, path))
        return false;
    char *lines = load_verdicts(identity);
    if (lines)
        drop_line(lines, test);
    const int length =
        asprintf(&text, FORMAT "%s%s%s " KEY " %s%s\n", identity, lines ? lines + 1 : "", test, key,
                 *fault ? "failed " : "passed", fault);
    free(lines);
    if (length < 0)
        return false;
    const bool is_stored = replace_file(path, text);
    free(text);
    return is_stored;
}
