/* Devices: each is found once, shared by the whole process, and never closed. */
#ifndef DEVICE_DEVICE_H
#define DEVICE_DEVICE_H

#include "base/error.h"
#include "guest/driver.h"
#include "routine/workload.h"

#include <blasmux/backend.h>

#include <pthread.h>

enum { NAME_SIZE = 32, SIZE_CLASSES = 512 };

typedef enum {
    VENDOR_LAUNCH,
    STRIDED_LAUNCH,
    SPARSE_LAUNCH,
    SIZING_LAUNCH,
    LAUNCH_KINDS
} launch_kind;

typedef struct queue queue;
typedef struct block block;

typedef struct device {
    const bmx_backend *backend;
    bmx_device *handle;
    bmx_device_info info;
    const char *backend_name;
    const char *_Atomic lost_because; /* NULL while it can be used */
    int index, instance;              /* as in the backend's find_queue */
    int number;                       /* among all devices, in the order of finding */
    char label[NAME_SIZE + 16];       /* such as "cuda:0" */
    atomic_int sharers;               /* the ranks of this machine that use it */
    atomic_bool is_open, is_tuned, is_loss_told;
    atomic_bool was_reset; /* so it is lost, and a new device takes its place */
    bool is_swept;         /* under the lock */
    atomic_bool has_run[BMX_VARIANTS];
    atomic_bool launched[LAUNCH_KINDS][BMX_ROUTINES][BMX_BF16]; /* as in device_launch */
    atomic_int active_calls; /* those that may hold memory for the moment */

    pthread_mutex_t lock;  /* of what follows */
    queue *_Atomic queues; /* all of them; the list only grows */
    queue *idle_queues;
    block *idle_blocks[SIZE_CLASSES];
    int64_t held_bytes, idle_bytes;
    int64_t sweeps; /* of the idle blocks, so far */
} device;

/* Loads the backend's plugin if need be. Opens nothing. */
bmx_status device_find(const char *backend, const char *qualifier, const bmx_family *family,
                       device **found);
/* The device of a queue of the program's. `named` is of the same backend. */
bmx_status device_of_queue(const device *named, void *handle, device **found);
bmx_status device_open(device *d);

/* As device_open, after a system call to see whether the program has closed the driver's files. */
bmx_status device_check_descriptors(device *d);

/* Asks the driver too, since the program may have reset the device between two calls. */
bool device_is_lost(device *d);

/* Two instances of one CPU library are the same. */
static inline bool is_same_device(const device *a, const device *b) {
    return a == b || (a->info.is_host && a->backend == b->backend && a->index == b->index);
}

/* Has the driver queue something. `number` is a routine, an operation or a kernel, by `kind`. */
bmx_status device_launch(device *d, launch_kind kind, int number, bmx_type type, driver_work launch,
                         void *context);

/* Passes on a backend's status, and remembers a loss. */
bmx_status device_status(device *d, bmx_status status);

/* A device that was in use and has been lost since the last time of asking, or NULL. */
const device *newly_lost_device(void);

/* Fails where the device lacks the precision for the call, or cannot work at this moment. */
bmx_status device_supports(const device *d, const workload *load);

/* The most memory that we may use on it. */
int64_t device_capacity(const device *d);

#endif
