/* Which kernels CLBlast builds for level 3: its tuning parameters, and our replacement for bad
 * ones. All return CLBlast's status codes. */
#ifndef OPENCL_PARAMETERS_H
#define OPENCL_PARAMETERS_H

#include "opencl/vendor.h"

typedef struct {
    uint64_t hash;
    bool is_bad;           /* known to give wrong products */
    size_t threshold_side; /* gemm takes its large kernel once m n k reaches the cube of this */
} parameter_set;

/* The set that CLBlast has now under a name such as "Xgemm". */
int read_parameters(cl_device_id id, const char *kernel, bmx_type type, parameter_set *set);

/* No other thread of ours may be in CLBlast meanwhile. */
int replace_bad_parameters(cl_device_id id, bmx_type type);

/* A hash of the loaded CLBlast, its build options, and its sets once the bad ones are replaced. */
int identify_kernels(cl_device_id id, bmx_type type, uint64_t *key);

#endif
