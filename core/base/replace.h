/* Writing a file so that it appears whole or not at all, and an earlier one survives a failure. */
#ifndef BASE_REPLACE_H
#define BASE_REPLACE_H

#include <stdbool.h>
#include <stdio.h>

typedef struct {
    FILE *file;
    char *target, *temporary; /* no temporary for a pipe, a device or /dev/stdout */
} replacement;

/* Opens `r->file`, or gives false and sets errno. Symbolic links are followed, and an earlier
 * file's permissions are kept. End with one of the two functions below. */
bool replace_begin(replacement *r, const char *path);

/* Puts the file in place, unless any write to it has failed: then gives false and sets errno. */
bool replace_commit(replacement *r);

/* Discards what was written. errno is kept. */
void replace_abandon(replacement *r);

#endif
