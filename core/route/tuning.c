#include "route/tuning.h"

#include "base/replace.h"
#include "base/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { FILE_SIZE = 1024 };

#define FORMAT_NAME "blasmux-tune "
#define HEADING FORMAT_NAME "1\ndevice %s\nlibrary %s\n"
#define FIGURES(number)                                                                            \
    "single_flops " number "\ndouble_flops " number "\nmemory " number "\nlink " number            \
    "\nlatency " number "\nstart " number "\nfirst_use " number "\n"

/* FNV-1a */
static uint32_t hash_of(const char *text, size_t length) {
    uint32_t hash = 2166136261U;
    for (size_t at = 0; at < length; at++)
        hash = (hash ^ (unsigned char)text[at]) * 16777619U;
    return hash;
}

static size_t write_heading(const bmx_device_info *info, char heading[FILE_SIZE]) {
    return (size_t)snprintf(heading, FILE_SIZE, HEADING, info->name, info->library);
}

bool tuning_path(const char *backend, const bmx_device_info *info, char path[PATH_MAX]) {
    const char *cache = secure_getenv("XDG_CACHE_HOME"), *home = secure_getenv("HOME");
    const bool has_cache = cache && *cache == '/';
    const uint32_t key =
        hash_of(info->name, strlen(info->name)) ^ hash_of(info->library, strlen(info->library));
    return (has_cache || home) &&
           snprintf(path, PATH_MAX, "%s%s/blasmux/%s-%08x.tune", has_cache ? cache : home,
                    has_cache ? "" : "/.cache", backend, key) < PATH_MAX;
}

static bool is_sensible(const bmx_speed *s) {
    const double figures[] = {s->flops[0], s->flops[1],  s->memory,       s->link + 1,
                              s->latency,  s->start + 1, s->first_use + 1};
    for (size_t at = 0; at < sizeof figures / sizeof *figures; at++)
        if (!(figures[at] > 0 && figures[at] < 1e30))
            return false;
    return true;
}

static tuning_state parse(const char *text, const bmx_device_info *info, bmx_speed *speed) {
    char heading[FILE_SIZE], check[32];
    const size_t heading_length = write_heading(info, heading);
    const char *last_line = strstr(text, "\ncheck ");
    if (!last_line || strncmp(text, FORMAT_NAME, strlen(FORMAT_NAME)) != 0)
        return TUNING_DAMAGED;
    snprintf(check, sizeof check, "\ncheck %08x\n", hash_of(text, (size_t)(last_line + 1 - text)));
    if (strcmp(last_line, check) != 0)
        return TUNING_DAMAGED;
    if (strncmp(text, heading, heading_length) != 0)
        return TUNING_FOREIGN;
    bmx_speed s = info->speed;
    const locale_t before = uselocale(plain_locale());
    // NOLINTNEXTLINE(cert-err34-c): is_sensible checks the range
    const int figures = sscanf(text + heading_length, FIGURES("%lf"), &s.flops[0], &s.flops[1],
                               &s.memory, &s.link, &s.latency, &s.start, &s.first_use);
    uselocale(before);
    if (figures != 7 || !is_sensible(&s))
        return TUNING_DAMAGED;
    *speed = s;
    return TUNING_LOADED;
}

tuning_state tuning_load(const char *backend, const bmx_device_info *info, bmx_speed *speed) {
    char path[PATH_MAX], text[FILE_SIZE];
    FILE *file = tuning_path(backend, info, path) ? fopen(path, "re") : NULL;
    if (!file)
        return TUNING_ABSENT;
    text[fread(text, 1, sizeof text - 1, file)] = '\0';
    fclose(file);
    return parse(text, info, speed);
}

static void make_parents(char *path) {
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
}

bool tuning_store(const char *backend, const bmx_device_info *info, const bmx_speed *s) {
    char path[PATH_MAX], text[FILE_SIZE];
    errno = ENOENT;
    if (!tuning_path(backend, info, path))
        return false;
    const size_t start = write_heading(info, text);
    const locale_t before = uselocale(plain_locale());
    snprintf(text + start, sizeof text - start, FIGURES("%.4g"), s->flops[0], s->flops[1],
             s->memory, s->link, s->latency, s->start, s->first_use);
    uselocale(before);
    make_parents(path);
    replacement draft;
    if (!replace_begin(&draft, path))
        return false;
    fprintf(draft.file, "%scheck %08x\n", text, hash_of(text, strlen(text)));
    return replace_commit(&draft);
}
