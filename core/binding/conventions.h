/* How a library takes its integers and returns its results. */
#ifndef BINDING_CONVENTIONS_H
#define BINDING_CONVENTIONS_H

#include <blasmux/backend.h>

/* Fills them in by calling the family's own dot products. False if it lacks those. */
bool probe_conventions(bmx_family *family);

/* Whether that routine is called in the same way in both. */
bool is_usual(const bmx_family *family, const bmx_family *usual, int variant);

#endif
