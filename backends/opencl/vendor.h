/* What the files of the opencl backend share. */
#ifndef OPENCL_VENDOR_H
#define OPENCL_VENDOR_H

#define CL_TARGET_OPENCL_VERSION 120

#include "kernels/sparse/launch.h"

#include <clblast_c.h>
#include <pthread.h>
#include <stdatomic.h>

enum { IDENTITY_SIZE = 1024 };

struct bmx_device {
    cl_device_id id;
    cl_context context;
    cl_command_queue mapping_queue;
    pthread_mutex_t lock;      /* of `programs` */
    cl_program programs[2][4]; /* dense and sparse, by type */
    bool is_cpu, finishes_early;
    atomic_bool has_run[BMX_VARIANTS];
    uint64_t trusted[BMX_VARIANTS][2]; /* the parameters that passed the small and large tests */
};

typedef struct {
    cl_kernel handle;
    size_t group_size;
} typed_kernel;

/* Kernel objects hold their arguments, so each queue has its own. */
struct bmx_queue {
    bmx_device *device;
    cl_command_queue handle, own; /* the first may be the program's */
    cl_mem scratch;
    typed_kernel kernels[4][(int)KERNELS + DEVICE_SPARSE_KERNELS];
};

struct bmx_event {
    cl_event handle;
};

extern bmx_fail report;

/* Takes OpenCL's codes and CLBlast's. */
bmx_status checked(const char *what, int code);

/* clFinish, made good on drivers where it does not wait. */
cl_int finish_commands(const bmx_device *device, cl_command_queue queue);

void guard_exit_of_children(const bmx_services *services);
/* Sends CLBlast's own messages to standard error. */
void divert_messages(const bmx_services *services);

bool has_double(cl_device_id id);
/* Lines that name the device and its driver. */
void identify_device(cl_device_id id, char identity[IDENTITY_SIZE]);
bmx_status find_device(const char *qualifier, const bmx_family *family, int *index);
bmx_status describe_device(int index, bmx_device_info *info);
bmx_status open_device(int index, bmx_device **device);

/* The instance for a context of the program's, or `index` for our own. */
bmx_status find_instance(cl_device_id id, cl_context context, int *index, int *instance);

bmx_status find_queue(void *handle, int *index, int *instance);
bmx_status adopt_queue(bmx_queue *queue, void *const *handle);
void *handle_of(bmx_queue *queue);
bmx_status check_buffer(bmx_device *device, void *buffer, size_t element_size, size_t first,
                        size_t count, bool *is_read_only);

bmx_status allocate_buffer(bmx_device *device, size_t bytes, void **buffer);
void release_buffer(bmx_device *device, void *buffer);
bmx_status allocate_pinned(bmx_device *device, size_t bytes, void **handle, void **host);
void release_pinned(bmx_device *device, void *handle, void *host);
bmx_status share_memory(bmx_device *device, void *host, size_t bytes, bool writable, void **buffer);
bmx_status unshare_memory(bmx_queue *queue, void *buffer, size_t bytes, bool written);
bmx_status upload_region(bmx_queue *queue, const void *host, const bmx_region *to);
bmx_status download_region(bmx_queue *queue, const bmx_region *from, void *host);
bmx_status zero_buffer(bmx_queue *queue, void *buffer, size_t bytes);

/* These compile our kernels for the type on first use. */
bmx_status run_strided(bmx_queue *queue, const bmx_call *call);
bmx_status run_sparse_step(bmx_queue *queue, const bmx_sparse_call *call,
                           const bmx_sparse_step *step);

/* Whether the kernels that CLBlast would now take for the call have passed their self-test. */
bool is_trusted(const bmx_device *device, const bmx_args *args);
/* Replaces bad parameters, and recalls or runs the test. A wrong result is BMX_ERR_DEVICE_LOST. No
 * other thread of ours may be in CLBlast meanwhile. */
bmx_status establish_trust(bmx_device *device, const bmx_args *args);
/* Whether the device is known to have failed with the kernels that CLBlast has now, and how. */
bool recall_refusal(cl_device_id id, char *refusal, size_t size);

bool can_run(bmx_device *device, const bmx_vendor_call *call);
bmx_method best_method(bmx_device *device, const bmx_vendor_call *call);
int64_t workspace_bytes(bmx_queue *queue, const bmx_vendor_call *call);
bmx_status run_vendor(bmx_queue *queue, const bmx_vendor_call *call);
bmx_status run_reference(bmx_queue *queue, const bmx_args *args);

/* Generated. */
extern const char dense_source[], sparse_source[];
/* Only gemm takes a workspace, which may be NULL. */
CLBlastStatusCode call_clblast(cl_command_queue *queue, const bmx_args *args, cl_mem workspace);

#endif
