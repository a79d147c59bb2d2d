#include "route/selection.h"

#include "base/fork.h"
#include "base/loader.h"
#include "base/text.h"
#include "device/plugins.h"
#include "guest/background.h"
#include "guest/caller.h"
#include "route/tuning.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static bmx_status add_candidate(selection *s, const char *name, const char *qualifier,
                                const bmx_catalog_entry *entry, bool is_named) {
    REFUSE_IF(s->count == MAX_CANDIDATES, "the list has more than %d backends", MAX_CANDIDATES);
    candidate *c = memset(&s->candidates[s->count++], 0, sizeof *c);
    snprintf(c->backend, sizeof c->backend, "%s", name);
    c->entry = entry;
    c->is_named = is_named;
    c->qualifier = qualifier ? strdup(qualifier) : NULL;
    return qualifier && !c->qualifier ? no_host_memory() : BMX_OK;
}

static bmx_status add_all(selection *s) {
    for (const bmx_catalog_entry *entry = bmx_catalog; entry->name; entry++)
        TRY(add_candidate(s, entry->name, NULL, entry, false));
    return BMX_OK;
}

static bmx_status refuse_name(const char *given) {
    char valid[256] = "auto";
    for (const bmx_catalog_entry *entry = bmx_catalog; entry->name; entry++)
        snprintf(valid + strlen(valid), sizeof valid - strlen(valid), ", %s (or %s)", entry->name,
                 entry->alias);
    return fail(BMX_ERR_ARGUMENT, "no backend is called \"%.100s\"; the names are %s", given,
                valid);
}

static bmx_status add_item(selection *s, char *item) {
    const char *given = trim(strsep(&item, ":"));
    const char *qualifier = item && *trim(item) ? item : NULL;
    char name[NAME_SIZE] = "";
    size_t length = 0;
    for (const char *letter = given; *letter && length + 1 < sizeof name; letter++)
        if (!isspace((unsigned char)*letter))
            name[length++] = (char)tolower_l((unsigned char)*letter, plain_locale());
    if (length == 0 && !qualifier)
        return BMX_OK;
    if (strcmp(name, "auto") == 0 && !qualifier)
        return add_all(s);
    const bmx_catalog_entry *entry = catalog_entry_called(name);
    if (entry)
        return add_candidate(s, entry->name, qualifier, entry, true);
    return plugin_exists(name) ? add_candidate(s, name, qualifier, NULL, true) : refuse_name(given);
}

bmx_status selection_parse(const char *text, const bmx_family *family, selection *s) {
    s->family = family;
    s->count = 0;
    s->default_host = (candidate){.entry = catalog_entry_called(host_backend_name())};
    snprintf(s->default_host.backend, NAME_SIZE, "%s", host_backend_name());
    char *copy = strdup(text ? text : ""), *rest = copy;
    bmx_status status = copy ? BMX_OK : no_host_memory();
    while (status == BMX_OK && rest)
        status = add_item(s, strsep(&rest, ","));
    free(copy);
    return status == BMX_OK && s->count == 0 ? add_all(s) : status;
}

void selection_free(selection *s) {
    for (; s->count > 0; s->count--)
        free(s->candidates[s->count - 1].qualifier);
}

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void note_problem(candidate *c, bmx_status status) {
    const bool lacks_software = status == BMX_ERR_UNAVAILABLE && c->entry && !c->device &&
                                !(is_host_candidate(c) && c->qualifier) && !has_exit_begun() &&
                                !is_inside_loader();
    snprintf(c->problem, sizeof c->problem, "%s%s%.200s does not work: %s%s%s", c->backend,
             c->qualifier ? ":" : "", c->qualifier ? c->qualifier : "", bmx_error(),
             lacks_software ? ". It needs " : "", lacks_software ? c->entry->needs : "");
    c->status = status == BMX_ERR_ARGUMENT ? status : BMX_ERR_UNAVAILABLE;
}

static bool must_look(const candidate *c) {
    device *d = c->device;
    return c->status == BMX_OK && (!d || (device_is_lost(d) && d->was_reset));
}

static void note_outcome(candidate *c, bmx_status status, device *found) {
    on_fork(FORK_SELECTIONS, &lock, NULL, NULL);
    LOCKED(&lock);
    if (status != BMX_OK && c->status == BMX_OK)
        note_problem(c, status);
    if (status != BMX_OK)
        return;
    if (!atomic_exchange(&found->is_tuned, true))
        tuning_load(found->backend_name, &found->info, &found->info.speed);
    c->device = found;
}

/* Loading takes long, and a signal handler that forked meanwhile would wait for its locks. */
__attribute__((noinline)) static void look_for(const selection *s, candidate *c) {
    sigset_t mask;
    device *found = NULL;
    defer_signals(&mask);
    const bmx_status status = device_find(c->backend, c->qualifier, s->family, &found);
    note_outcome(c, status, found);
    restore_signals(&mask);
}

bmx_status candidate_find(const selection *s, candidate *c) {
    if (must_look(c))
        look_for(s, c);
    const bmx_status status = c->status;
    return status == BMX_OK ? BMX_OK : fail(status, "%s", c->problem);
}

bmx_status candidate_open(const selection *s, candidate *c) {
    TRY(candidate_find(s, c));
    /* Finding it has just asked the driver whether it was reset. */
    const bool is_usable = c->device->is_open && !c->device->lost_because;
    const bmx_status status = is_usable ? BMX_OK : device_open(c->device);
    if (status == BMX_OK)
        return BMX_OK;
    note_outcome(c, status, NULL);
    return fail(c->status, "%s", c->problem);
}

bmx_status selection_open_any(selection *s, device **opened) {
    for (int wants_host = 1; wants_host >= 0; wants_host--)
        for (candidate *c = s->candidates; c < s->candidates + s->count; c++)
            if (is_host_candidate(c) == wants_host && candidate_open(s, c) == BMX_OK) {
                *opened = c->device;
                return BMX_OK;
            }
    set_error(BMX_ERR_UNAVAILABLE, "%s", s->candidates[0].problem);
    for (int at = 1; at < s->count; at++)
        set_error(BMX_ERR_UNAVAILABLE, "%s; %s", bmx_error(), s->candidates[at].problem);
    return s->count == 1 && s->candidates[0].status == BMX_ERR_ARGUMENT ? BMX_ERR_ARGUMENT
                                                                        : BMX_ERR_UNAVAILABLE;
}
