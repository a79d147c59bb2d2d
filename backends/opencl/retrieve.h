/* Reading CLBlast's tuning parameters, which only its C++ interface can do. */
#ifndef OPENCL_RETRIEVE_H
#define OPENCL_RETRIEVE_H

#include <CL/cl.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef void (*parameter_visitor)(const char *name, size_t value, void *context);

/* Visits, in any order, those that CLBlast would use now. Returns its status code. */
int retrieve_parameters(cl_device_id id, const char *kernel, int precision, parameter_visitor visit,
                        void *context);

#ifdef __cplusplus
}
#endif
#endif
