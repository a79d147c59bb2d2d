/* The standard names that we export. Generated. */
#ifndef BINDING_SYMBOLS_H
#define BINDING_SYMBOLS_H

#include "spellings.h"

#include <blasmux/backend.h>

/* For a library's own helpers, such as ddotsub_, which we export only for its callers' sake. */
enum { NO_VARIANT = -1 };

typedef struct {
    char name[28];
    int16_t spelling, variant;
} standard_symbol;

/* Sorted by name. */
extern const standard_symbol standard_symbols[];
extern const int standard_symbol_count;

/* The conventions of our own headers and manual. */
extern const bmx_family usual_families[SPELLINGS];

#endif
