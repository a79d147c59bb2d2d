/* Which backends of a list could take a call, and what each would cost. */
#ifndef ROUTE_OFFERS_H
#define ROUTE_OFFERS_H

#include "route/history.h"
#include "route/selection.h"

typedef struct {
    candidate *candidate;
    double seconds;
    double start_seconds; /* 0 if it is ready for this call */
    experience known;
} offer;

typedef struct {
    offer of[MAX_CANDIDATES];
    int count;
    const offer *host; /* the first; may be NULL */
} offers;

void gather_offers(selection *s, const workload *load, offers *all);

/* Why a call is for the CPU whatever else there is, or NULL. */
const char *tie_to_host(const workload *load);

#endif
