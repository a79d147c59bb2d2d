#include "presence.h"
#include "spinning.h"

#include <blasmux/backend.h>

const bmx_catalog_entry bmx_catalog[] = {
    {.name = "cpu",
     .alias = "cblas",
     .needs = "a CBLAS library (Debian: libopenblas0)",
     .qualifiers = (const char *const[]){"openblas", "blis", "mkl", "reference", NULL},
     .is_host = true,
     .stop_spinning = stop_openblas_spinning},
    {.name = "cuda",
     .alias = "cublas",
     .needs = "an NVIDIA GPU, its driver, and blasmux built with the CUDA toolkit (12 or later)",
     .hoped_for = {.flops = {3e13, 1e13},
                   .memory = 1e12,
                   .link = 25e9,
                   .latency = 40e-6,
                   .start = 0.6,
                   .first_use = 0.01,
                   .has_lapack = true},
     .own_maker = NVIDIA,
     .may_have_gpu = may_have_cuda_gpu,
     .driver_problem = cuda_driver_problem,
     .device_files = "/dev/@(nvidia|dxg)*",
     .driver_libraries = "libcuda.so*"},
    {.name = "opencl",
     .alias = "clblast",
     .needs = "an OpenCL driver (Debian: your GPU's, or pocl-opencl-icd), and blasmux built with "
              "CLBlast (libclblast-dev, ocl-icd-opencl-dev)",
     .hoped_for = {.flops = {5e12, 1e12},
                   .memory = 4e11,
                   .link = 12e9,
                   .latency = 150e-6,
                   .start = 0.5,
                   .first_use = 2},
     .may_have_gpu = may_have_opencl_gpu,
     .device_files = "/dev/@(dri/|kfd)*",
     .driver_libraries = "libnvidia-opencl.so*"},
    {.name = NULL},
};

_Static_assert(sizeof bmx_catalog <= BMX_MAX_CATALOG_ENTRIES * sizeof *bmx_catalog, "too many");
