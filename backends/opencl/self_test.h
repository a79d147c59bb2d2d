/* Products of small integers, which a sound device gets exactly right. */
#ifndef OPENCL_SELF_TEST_H
#define OPENCL_SELF_TEST_H

#include "opencl/vendor.h"
#include "opencl/verdicts.h"

typedef struct {
    const char *name; /* without the type's letter; NULL for a routine that has no test */
    bmx_structure a;  /* of the factor on the left */
    bmx_structure c;  /* a rank update's result has one, and a kernel that serves every size */
    int terms;
} tested_routine;

extern const tested_routine tested_routines[BMX_ROUTINES];

typedef struct {
    bmx_routine routine;
    bmx_type type;
    bool is_large;         /* which of gemm's two kernels */
    size_t threshold_side; /* as in parameter_set */
} self_test;

/* After BMX_OK, `fault` says what was wrong, or is empty. Any other status is no verdict. */
bmx_status run_self_test(bmx_device *device, const self_test *test, char fault[FAULT_SIZE]);

#endif
