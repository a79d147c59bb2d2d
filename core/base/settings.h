/* The BLASMUX_ variables, read once. */
#ifndef BASE_SETTINGS_H
#define BASE_SETTINGS_H

#include <stdbool.h>
#include <stdint.h>

/* A text is NULL where its variable is unset or empty. */
typedef struct {
    const char *backend, *trace, *profile, *verify;
    const char *trace_folder; /* the start of `trace` that is no pattern, from `blasmux run` */
    int64_t verify_every;
    int64_t device_memory; /* 0 for no cap */
    bool strict, takes_lapack, keeps;
    /* For tests. The second leaves all BLAS calls to the callers' own libraries. */
    int64_t lapack_block; /* 0 for the usual one */
    bool takes_only_lapack;
    int64_t min_kept_bytes;
} settings;

const settings *the_settings(void);

#endif
