/* The backends that a context, or the standard interfaces, may use. */
#ifndef ROUTE_SELECTION_H
#define ROUTE_SELECTION_H

#include "device/catalog.h"
#include "device/device.h"

enum { MAX_CANDIDATES = 16 };

/* Its plugin is not loaded until a call might gain by it. */
typedef struct {
    char backend[NAME_SIZE];
    char *qualifier;
    const bmx_catalog_entry *entry; /* NULL for a plugin from elsewhere */
    bool is_named;                  /* rather than part of "auto" */
    device *_Atomic device;
    _Atomic bmx_status status; /* not BMX_OK once it is known not to work */
    char problem[MESSAGE_SIZE];
    atomic_bool is_reported;
    _Atomic double missed_seconds; /* what it would have saved while it was not started */
} candidate;

typedef struct {
    const bmx_family *family;
    int count;
    candidate candidates[MAX_CANDIDATES];
    candidate default_host; /* for a fallback */
} selection;

/* `text` is as BLASMUX_BACKEND, or NULL. Free the selection whatever the status. */
bmx_status selection_parse(const char *text, const bmx_family *family, selection *s);
void selection_free(selection *s);

static inline bool is_host_candidate(const candidate *c) {
    return c->entry && c->entry->is_host;
}

/* These remember a failure, and name the candidate in its message. */
bmx_status candidate_find(const selection *s, candidate *c);
bmx_status candidate_open(const selection *s, candidate *c);

/* Opens one candidate, the host if it can. Fails with every candidate's problem. */
bmx_status selection_open_any(selection *s, device **opened);

#endif
