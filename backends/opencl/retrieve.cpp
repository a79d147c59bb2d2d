#define CL_TARGET_OPENCL_VERSION 120

#include "opencl/retrieve.h"

#include <clblast.h>
#include <new>

int retrieve_parameters(cl_device_id id, const char *kernel, int precision, parameter_visitor visit,
                        void *context) {
    try {
        std::unordered_map<std::string, size_t> found;
        const clblast::StatusCode code = clblast::RetrieveParameters(
            id, kernel, static_cast<clblast::Precision>(precision), found);
        for (const auto &parameter : found)
            visit(parameter.first.c_str(), parameter.second, context);
        return static_cast<int>(code);
    } catch (const std::bad_alloc &) {
        return CL_OUT_OF_HOST_MEMORY;
    }
}
