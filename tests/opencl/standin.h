/* What the preloaded stand-ins share. Each wraps functions of OpenCL's. */
#ifndef OPENCL_STANDIN_H
#define OPENCL_STANDIN_H

#define CL_TARGET_OPENCL_VERSION 120

#include <CL/cl.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#define REAL(function) ((__typeof__(&(function)))dlsym(RTLD_NEXT, #function))

#endif
