#ifndef EXAMPLES_CHECK_H
#define EXAMPLES_CHECK_H

#include <blasmux.h>

#include <stdio.h>
#include <stdlib.h>

static inline void check(bmx_status status) {
    if (status != BMX_OK) {
        fprintf(stderr, "%s\n", bmx_error());
        exit(EXIT_FAILURE);
    }
}

#endif
