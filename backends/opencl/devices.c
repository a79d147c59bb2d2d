/* The devices of all platforms, in one list. */
#include "opencl/vendor.h"

#include <CL/cl_ext.h>
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MAX_DEVICES = 64, MAX_CONTEXTS = 64, MAX_PLATFORMS = 16, NAME_SIZE = 512 };

/* After the devices come the program's own contexts. */
static bmx_device instances[MAX_DEVICES + MAX_CONTEXTS];
static cl_device_id ids[MAX_DEVICES + MAX_CONTEXTS];
static int device_count;
static cl_int listing_error;

static void list_devices(void) {
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint platform_count = 0;
    listing_error = clGetPlatformIDs(MAX_PLATFORMS, platforms, &platform_count);
    for (cl_uint at = 0; !listing_error && at < platform_count && at < MAX_PLATFORMS; at++) {
        const cl_uint room = (cl_uint)(MAX_DEVICES - device_count);
        cl_uint found = 0;
        if (clGetDeviceIDs(platforms[at], CL_DEVICE_TYPE_ALL, room, ids + device_count, &found) ==
            0)
            device_count += (int)(found < room ? found : room);
    }
}

static bmx_status need_devices(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, list_devices);
    if (listing_error == CL_PLATFORM_NOT_FOUND_KHR)
        return report(BMX_ERR_UNAVAILABLE, "no OpenCL driver is installed");
    if (device_count == 0)
        return report(BMX_ERR_UNAVAILABLE, "OpenCL finds no device (code %d)", listing_error);
    return BMX_OK;
}

/* Any integer property: the narrower ones fill the low bytes. */
static int64_t number_of(cl_device_id id, cl_device_info property) {
    int64_t value = 0;
    clGetDeviceInfo(id, property, sizeof value, &value, NULL);
    return value;
}

static const char *text_of(cl_device_id id, cl_device_info property, char text[NAME_SIZE]) {
    text[0] = '\0';
    clGetDeviceInfo(id, property, NAME_SIZE, text, NULL);
    return text;
}

static const char *platform_text_of(cl_device_id id, cl_platform_info property,
                                    char text[NAME_SIZE]) {
    cl_platform_id platform;
    text[0] = '\0';
    if (!clGetDeviceInfo(id, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), (void *)&platform, NULL))
        clGetPlatformInfo(platform, property, NAME_SIZE, text, NULL);
    return text;
}

bool has_double(cl_device_id id) {
    return number_of(id, CL_DEVICE_DOUBLE_FP_CONFIG) != 0;
}

void identify_device(cl_device_id id, char identity[IDENTITY_SIZE]) {
    char name[NAME_SIZE], driver[NAME_SIZE], version[NAME_SIZE], platform[NAME_SIZE];
    snprintf(identity, IDENTITY_SIZE, "device %.240s\ndriver %.240s; %.240s; %.240s\n",
             text_of(id, CL_DEVICE_NAME, name), text_of(id, CL_DRIVER_VERSION, driver),
             text_of(id, CL_DEVICE_VERSION, version),
             platform_text_of(id, CL_PLATFORM_VERSION, platform));
}

static void squeeze(const char *text, char squeezed[NAME_SIZE]) {
    size_t length = 0;
    for (; *text && length + 1 < NAME_SIZE; text++)
        if (!isspace((unsigned char)*text))
            squeezed[length++] = *text;
    squeezed[length] = '\0';
}

static bool matches(int index, const char *qualifier) {
    const int64_t type = number_of(ids[index], CL_DEVICE_TYPE);
    char wanted[NAME_SIZE], name[NAME_SIZE];
    squeeze(qualifier, wanted);
    if (strcasecmp(wanted, "gpu") == 0)
        return type & CL_DEVICE_TYPE_GPU;
    if (strcasecmp(wanted, "cpu") == 0)
        return type & CL_DEVICE_TYPE_CPU;
    /* A longer number is part of a name, as in "opencl:4090". */
    if (strlen(wanted) <= 2 && wanted[strspn(wanted, "0123456789")] == '\0')
        return strtol(wanted, NULL, 10) == index;
    squeeze(text_of(ids[index], CL_DEVICE_NAME, name), name);
    return strcasestr(name, wanted) != NULL;
}

/* A card of its own comes before a GPU that is part of the processor. */
static int preference(int index) {
    const bool is_gpu = number_of(ids[index], CL_DEVICE_TYPE) & CL_DEVICE_TYPE_GPU;
    return is_gpu + (is_gpu && !number_of(ids[index], CL_DEVICE_HOST_UNIFIED_MEMORY));
}

bmx_status find_device(const char *qualifier, const bmx_family *family, int *index) {
    (void)family;
    const bmx_status status = need_devices();
    if (status != BMX_OK)
        return status;
    int best[MAX_DEVICES], count = 0;
    for (int at = 0; at < device_count; at++) {
        if (qualifier && !matches(at, qualifier))
            continue;
        if (count > 0 && preference(at) > preference(best[0]))
            count = 0;
        if (count == 0 || preference(at) == preference(best[0]))
            best[count++] = at;
    }
    if (count == 0)
        return report(BMX_ERR_UNAVAILABLE,
                      "none of the %d OpenCL devices matches \"%s\"; `blasmux info` lists them",
                      device_count, qualifier);
    *index = best[*index % count];
    return BMX_OK;
}

static bool is_cpu(cl_device_id id) {
    return number_of(id, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU;
}

/* OpenCL tells only the compute units and the clock, so these are rough. */
static bmx_speed guessed_speed(cl_device_id id, const bmx_device_info *info) {
    const double cycles = (double)number_of(id, CL_DEVICE_MAX_COMPUTE_UNITS) *
                          (double)number_of(id, CL_DEVICE_MAX_CLOCK_FREQUENCY) * 1e6;
    const double single = 1e9 + cycles * (info->is_cpu ? 2 : info->shares_host_memory ? 8 : 80);
    return (bmx_speed){.flops = {single, single / (info->is_cpu ? 2 : 8)},
                       .memory = info->shares_host_memory ? 2e10 : 4e11,
                       .link = 12e9,
                       .latency = 150e-6,
                       .start = 0.4,
                       .first_use = 2};
}

bmx_status describe_device(int index, bmx_device_info *info) {
    const bmx_status status = need_devices();
    if (status != BMX_OK)
        return status;
    if (index >= MAX_DEVICES + MAX_CONTEXTS || !ids[index])
        return report(BMX_ERR_UNAVAILABLE, "there is no OpenCL device %d", index);
    cl_device_id id = ids[index];
    char text[NAME_SIZE];
    *info = (bmx_device_info){.memory = number_of(id, CL_DEVICE_GLOBAL_MEM_SIZE),
                              .largest_allocation = number_of(id, CL_DEVICE_MAX_MEM_ALLOC_SIZE),
                              .is_cpu = is_cpu(id),
                              .shares_host_memory = number_of(id, CL_DEVICE_HOST_UNIFIED_MEMORY),
                              .has_double = has_double(id),
                              .maker = (uint32_t)number_of(id, CL_DEVICE_VENDOR_ID)};
    info->speed = guessed_speed(id, info);
    snprintf(info->name, sizeof info->name, "%.127s", text_of(id, CL_DEVICE_NAME, text));
    snprintf(info->library, sizeof info->library, "CLBlast %s, OpenCL driver %.100s",
             CLBLAST_RELEASE, text_of(id, CL_DRIVER_VERSION, text));
    recall_refusal(id, info->refusal, sizeof info->refusal);
    return BMX_OK;
}

bmx_status find_instance(cl_device_id id, cl_context context, int *index, int *instance) {
    for (*index = 0; *index < device_count && ids[*index] != id;)
        ++*index;
    if (*index == device_count)
        return report(BMX_ERR_ARGUMENT, "queue is on a sub-device, which blasmux cannot use");
    *instance = instances[*index].context == context ? *index : MAX_DEVICES;
    while (*instance < MAX_DEVICES + MAX_CONTEXTS && ids[*instance] &&
           (ids[*instance] != id || instances[*instance].context != context))
        ++*instance;
    if (*instance == MAX_DEVICES + MAX_CONTEXTS)
        return report(BMX_ERR_ARGUMENT, "a process may share at most %d OpenCL contexts",
                      MAX_CONTEXTS);
    if (!ids[*instance]) {
        clRetainContext(context);
        instances[*instance].context = context;
        ids[*instance] = id;
    }
    return BMX_OK;
}

/* In Mesa 22.3, rusticl's clFinish waits only for what has not been flushed yet. */
static bool finishes_early(cl_device_id id) {
    char name[NAME_SIZE];
    return strcmp(platform_text_of(id, CL_PLATFORM_NAME, name), "rusticl") == 0;
}

bmx_status open_device(int index, bmx_device **opened) {
    bmx_device *device = *opened = &instances[index];
    cl_int code = CL_SUCCESS;
    char refusal[sizeof(bmx_device_info){0}.refusal];
    if (recall_refusal(ids[index], refusal, sizeof refusal))
        return report(BMX_ERR_UNAVAILABLE, "%s", refusal);
    device->id = ids[index];
    device->is_cpu = is_cpu(device->id);
    device->finishes_early = finishes_early(device->id);
    pthread_mutex_init(&device->lock, NULL);
    if (!device->context)
        device->context = clCreateContext(NULL, 1, &device->id, NULL, NULL, &code);
    if (code == CL_SUCCESS)
        device->mapping_queue = clCreateCommandQueue(device->context, device->id, 0, &code);
    return checked("opening the device", code);
}
