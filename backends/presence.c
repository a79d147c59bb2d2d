#include "presence.h"

#include <dlfcn.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Until `accepts` gives true for one. */
static bool any_file(const char *pattern, bool (*accepts)(const char *path)) {
    glob_t found = {0};
    bool is_accepted = false;
    if (glob(pattern, GLOB_BRACE | GLOB_NOSORT, NULL, &found) == 0)
        for (size_t at = 0; !is_accepted && at < found.gl_pathc; at++)
            is_accepted = !accepts || accepts(found.gl_pathv[at]);
    globfree(&found);
    return is_accepted;
}

static void read_line(const char *path, char line[PATH_MAX]) {
    FILE *file = fopen(path, "re");
    if (!file || !fgets(line, PATH_MAX, file))
        *line = '\0';
    if (file)
        fclose(file);
}

static bool is_nvidia(const char *vendor_file) {
    char vendor[PATH_MAX];
    read_line(vendor_file, vendor);
    return strtol(vendor, NULL, 16) == NVIDIA;
}

/* Cards, then Jetson and WSL. Without a display, the driver makes its files on first use. */
bool may_have_cuda_gpu(uint32_t taken_maker) {
    return taken_maker != NVIDIA && (any_file("/dev/{nvidiactl,nvgpu,nvhost-gpu,dxg}", NULL) ||
                                     any_file("/sys/bus/pci/devices/*/vendor", is_nvidia));
}

static bool names_gpu_driver(const char *library) {
    static const char *const for_cpus[] = {"pocl", "oclgrind", "intelocl"};
    for (size_t at = 0; at < sizeof for_cpus / sizeof *for_cpus; at++)
        if (strstr(basename(library), for_cpus[at]))
            return false;
    return *library;
}

static bool lists_gpu_driver(const char *icd_file) {
    char library[PATH_MAX];
    read_line(icd_file, library);
    return names_gpu_driver(library);
}

static bool lists_other_gpu_driver(const char *icd_file) {
    char library[PATH_MAX];
    read_line(icd_file, library);
    return names_gpu_driver(library) && !strstr(basename(library), "nvidia");
}

/* The variables are those of ocl-icd and of Khronos's loader. Where they name anything but a
 * folder, the user has chosen the drivers. */
static bool has_opencl_gpu_driver(uint32_t taken_maker) {
    const char *folder = secure_getenv("OCL_ICD_VENDORS");
    char pattern[PATH_MAX];
    if (!folder || !*folder)
        folder = secure_getenv("OPENCL_VENDOR_PATH");
    snprintf(pattern, sizeof pattern, "%s/*.icd",
             folder && *folder ? folder : "/etc/OpenCL/vendors");
    if (secure_getenv("OCL_ICD_FILENAMES") || !any_file(pattern, NULL))
        return !folder || names_gpu_driver(folder);
    return any_file(pattern, taken_maker == NVIDIA ? lists_other_gpu_driver : lists_gpu_driver);
}

bool may_have_opencl_gpu(uint32_t taken_maker) {
    return (any_file("/dev/{dri/renderD*,kfd,mali*,kgsl-3d*,galcore}", NULL) ||
            may_have_cuda_gpu(taken_maker)) &&
           has_opencl_gpu_driver(taken_maker);
}

const char *cuda_driver_problem(void) {
    void *driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_LOCAL);
    int (*start)(unsigned) = driver ? dlsym(driver, "cuInit") : NULL;
    int (*explain)(int, const char **) = driver ? dlsym(driver, "cuGetErrorString") : NULL;
    const char *problem = "NVIDIA's driver does not start";
    if (!start || !explain)
        return "no NVIDIA driver is installed";
    const int result = start(0);
    const char *explanation = NULL;
    if (result == 0)
        return NULL;
    return explain(result, &explanation) == 0 && explanation ? explanation : problem;
}
