/* Stands for a CLBlast whose tables pick other parameters, in every type:
 *   FORCED_PARAMETERS="GemmRoutine XGEMM_MIN_INDIRECT_SIZE=512;Xgemm GEMMK=1 KREG=2 ..."
 * With POSE_AS_GPU, the device also says that it is a GPU. */
#include "standin.h"

#include <clblast_c.h>

enum { MAX_PARAMETERS = 32 };

static cl_device_id device;

static void force_set(char *text) {
    static const CLBlastPrecision precisions[] = {CLBlastPrecisionSingle, CLBlastPrecisionDouble,
                                                  CLBlastPrecisionComplexSingle,
                                                  CLBlastPrecisionComplexDouble};
    const char *kernel = strsep(&text, " "), *names[MAX_PARAMETERS];
    size_t values[MAX_PARAMETERS], count = 0;
    for (; text && count < MAX_PARAMETERS; count++) {
        names[count] = strsep(&text, "=");
        values[count] = text ? strtoul(strsep(&text, " "), NULL, 10) : 0;
    }
    for (size_t at = 0; at < sizeof precisions / sizeof *precisions; at++)
        if (CLBlastOverrideParameters(device, kernel, precisions[at], count, names, values))
            abort();
}

/* A program may call this too, between its products. */
void force_parameters(const char *sets) {
    char *copy = strdup(sets);
    for (char *rest = copy; rest && *rest;)
        force_set(strsep(&rest, ";"));
    free(copy);
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint room,
                      cl_device_id *devices, cl_uint *found) {
    const cl_int code = REAL(clGetDeviceIDs)(platform, type, room, devices, found);
    const char *sets = getenv("FORCED_PARAMETERS");
    for (cl_uint at = 0; code == CL_SUCCESS && devices && found && at < *found && at < room; at++) {
        device = devices[at];
        force_parameters(sets ? sets : "");
    }
    return code;
}

cl_int clGetDeviceInfo(cl_device_id id, cl_device_info name, size_t size, void *value,
                       size_t *used) {
    const cl_int code = REAL(clGetDeviceInfo)(id, name, size, value, used);
    if (code == CL_SUCCESS && name == CL_DEVICE_TYPE && value && getenv("POSE_AS_GPU"))
        *(cl_device_type *)value = CL_DEVICE_TYPE_GPU;
    return code;
}
