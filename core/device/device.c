#include "device/device.h"

#include "base/fork.h"
#include "base/loader.h"
#include "base/numbers.h"
#include "base/ranks.h"
#include "base/settings.h"
#include "device/catalog.h"
#include "device/plugins.h"
#include "device/queue.h"
#include "guest/background.h"
#include "guest/descriptors.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_DEVICES = 160 };

static const char after_fork[] = "its driver was started before fork, and cannot work in the child";

static device devices[MAX_DEVICES];
static atomic_int device_count;
static atomic_bool is_exiting;
/* Finding a CPU library does not wait for a driver that is being loaded. */
static pthread_mutex_t finding = PTHREAD_MUTEX_INITIALIZER,
                       finding_host = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t listing = PTHREAD_MUTEX_INITIALIZER; /* taken within one of those */

/* A driver's threads crash if its libraries are taken down under their work. */
static void retire_devices(void) {
    stop_background();
    if (atomic_exchange(&is_exiting, true))
        return;
    for (device *d = devices; d < devices + device_count; d++)
        for (queue *q = d->queues; q; q = q->next)
            if (!q->is_adopted && q->finished != q->issued)
                queue_finish(q);
}

/* After a vendor's library may have added exit handlers: ours, which drains the queues and keeps
 * later calls off the devices, must run before those. */
static void watch_exit(void) {
    atexit(retire_devices);
}

/* A driver that is being opened may need the loader's lock, whose holder may need finding_host. */
static void hold_devices(void) {
    for (device *d = devices; d < devices + device_count; d++)
        if (!d->backend->host)
            pthread_mutex_lock(&d->lock);
    pthread_mutex_lock(&finding_host);
    for (device *d = devices; d < devices + device_count; d++)
        if (d->backend->host) {
            pthread_mutex_lock(&d->lock);
            d->backend->host->prepare_fork(d->instance);
        }
}

static void release_devices(bool is_child) {
    for (int at = 0; at < device_count; at++) {
        if (is_child && !devices[at].info.is_host)
            devices[at].lost_because = after_fork;
        pthread_mutex_unlock(&devices[at].lock);
    }
    if (is_child)
        plugins_mark_inherited();
    pthread_mutex_unlock(&finding_host);
}

/* The caller holds the lock for finding that plugin's devices. */
static bmx_status add_device(const plugin *owner, int index, int instance, device **added) {
    bmx_device_info info = {.memory = 0};
    for (*added = devices; *added < devices + device_count; ++*added)
        if ((*added)->backend == owner->backend && (*added)->instance == instance &&
            !(device_is_lost(*added) && (*added)->was_reset))
            return BMX_OK;
    TRY(owner->backend->devices.describe(instance, &info));
    UNAVAILABLE_IF(!info.is_host && min(info.memory, info.largest_allocation) <= 0,
                   "%s reports no memory", info.name);
    LOCKED(&listing);
    UNAVAILABLE_IF(device_count == MAX_DEVICES, "more than %d devices", MAX_DEVICES);
    device *d = *added = &devices[device_count];
    d->info = info;
    d->backend = owner->backend;
    d->backend_name = owner->name;
    d->index = index;
    d->instance = instance;
    d->number = device_count;
    d->sharers = 1;
    snprintf(d->label, sizeof d->label, "%s:%d", owner->name, index);
    pthread_mutex_init(&d->lock, NULL);
    device_count++;
    return BMX_OK;
}

/* Takes it that all ranks ask for the same, and see the same devices. */
static int ranks_on(const device *d, const char *qualifier, const bmx_family *family) {
    int sharers = 0;
    for (int rank = 0; rank < the_ranks()->count; rank++) {
        int index = rank;
        sharers +=
            d->backend->devices.find(qualifier, family, &index) == BMX_OK && index == d->index;
    }
    return sharers;
}

typedef struct {
    const char *backend, *qualifier;
    const bmx_family *family;
    device **found;
    bmx_status status;
} device_search;

static bmx_status find_alone(void *context) {
    const device_search *search = context;
    plugin *owner;
    int instance = the_ranks()->rank;
    TRY(plugin_load(search->backend, &owner));
    const bmx_backend *backend = owner->backend;
    UNAVAILABLE_IF(owner->is_inherited, "%s", after_fork);
    TRY(backend->devices.find(search->qualifier, search->family, &instance));
    const int known = device_count;
    TRY(add_device(owner, backend->host ? backend->host->library_of(instance) : instance, instance,
                   search->found));
    device *d = *search->found;
    if (d >= devices + known && !d->info.is_host)
        d->sharers = (int)max(1, ranks_on(d, search->qualifier, search->family));
    return BMX_OK;
}

bmx_status device_of_queue(const device *named, void *handle, device **found) {
    LOCKED(&finding);
    plugin *owner;
    int index = named->index, instance;
    TRY(plugin_load(named->backend_name, &owner));
    REFUSE_IF(!owner->backend->interop, "%s has no queues to share", owner->name);
    TRY(owner->backend->interop->find_queue(handle, &index, &instance));
    return add_device(owner, index, instance, found);
}

static void find_host_alone(void *context) {
    LOCKED(&finding_host);
    ((device_search *)context)->status = find_alone(context);
}

static bmx_status find_host(void *context) {
    with_loader_lock(find_host_alone, context);
    return ((device_search *)context)->status;
}

/* A driver's threads need the loader's lock, so a start cannot take that first. */
static bmx_status lock_for_start(pthread_mutex_t *lock) {
    if (pthread_mutex_trylock(lock) == 0)
        return BMX_OK;
    UNAVAILABLE_IF(is_inside_loader(),
                   "a call inside dlopen or dlclose cannot wait for another thread to start it");
    pthread_mutex_lock(lock);
    return BMX_OK;
}

bmx_status device_find(const char *backend, const char *qualifier, const bmx_family *family,
                       device **found) {
    device_search search = {backend, qualifier, family, found, BMX_OK};
    on_fork(FORK_DEVICES, &finding, hold_devices, release_devices);
    if (strcmp(backend, host_backend_name()) == 0)
        return call_driver(find_host, &search, ONE_LAUNCH);
    /* If the program used the vendor's libraries itself, they may have been taken down. */
    if (has_exit_begun() && !plugin_is_loaded(backend))
        return refuse_for_exit();
    TRY(lock_for_start(&finding));
    const int known = device_count;
    const bmx_status status = call_driver(find_alone, &search, FIRST_USE);
    pthread_mutex_unlock(&finding);
    if (status == BMX_OK && *found >= devices + known && !(*found)->info.is_host)
        watch_exit();
    return status;
}

bool device_is_lost(device *d) {
    if (!d->lost_because && d->is_open && d->backend->devices.was_reset &&
        d->backend->devices.was_reset(d->handle)) {
        d->was_reset = d->is_loss_told = true;
        d->lost_because = "the program reset the device";
    }
    return d->lost_because;
}

static bmx_status open_handle(void *context) {
    device *d = context;
    TRY(d->backend->devices.open(d->instance, &d->handle));
    if (!d->info.is_cpu)
        watch_driver_descriptors();
    return BMX_OK;
}

bmx_status device_check_descriptors(device *d) {
    if (!d->info.is_cpu && !d->lost_because && are_driver_descriptors_closed())
        d->lost_because = "the program has closed its driver's descriptors";
    return device_open(d);
}

bmx_status device_open(device *d) {
    if (device_is_lost(d))
        return fail(BMX_ERR_DEVICE_LOST, "%s", d->lost_because);
    if (d->is_open)
        return BMX_OK;
    if (d->info.is_host)
        pthread_mutex_lock(&d->lock);
    else
        TRY(lock_for_start(&d->lock));
    const bmx_status status = d->is_open        ? BMX_OK
                              : d->info.is_host ? open_handle(d)
                                                : call_driver(open_handle, d, FIRST_USE);
    d->is_open = status == BMX_OK;
    pthread_mutex_unlock(&d->lock);
    return status;
}

bmx_status device_status(device *d, bmx_status status) {
    char *cause;
    if (status == BMX_ERR_DEVICE_LOST && !d->lost_because)
        d->lost_because =
            asprintf(&cause, "the device was lost: %s", bmx_error()) < 0 ? "lost" : cause;
    return status;
}

const device *newly_lost_device(void) {
    const device *lost = NULL;
    for (device *d = devices; d < devices + device_count; d++)
        if (d->is_open && d->lost_because && !d->is_loss_told &&
            !atomic_exchange(&d->is_loss_told, true))
            lost = d;
    return lost;
}

/* Vendors set up more of themselves on the first call of each kind. */
bmx_status device_launch(device *d, launch_kind kind, int number, bmx_type type, driver_work launch,
                         void *context) {
    atomic_bool *launched = &d->launched[kind][number][type - 1];
    const bool is_first = !*launched;
    const bmx_status status = call_driver(launch, context, is_first ? FIRST_USE : ONE_LAUNCH);
    if (is_first) {
        *launched = status == BMX_OK || status == BMX_ERR_UNSUPPORTED;
        watch_exit();
    }
    return device_status(d, status);
}

bmx_status device_supports(const device *d, const workload *load) {
    if (is_exiting && !d->info.is_host)
        return blame(d->label, refuse_for_exit());
    /* Such a driver's threads load each kernel as a library, and would wait for that lock. */
    UNAVAILABLE_IF(d->info.is_cpu && !d->info.is_host && is_inside_loader(),
                   "%s cannot work inside dlopen or dlclose", d->label);
    if (load->is_sparse && !d->backend->sparse)
        return fail(BMX_ERR_UNSUPPORTED, "%s has no sparse routines", d->label);
    if (!d->info.has_double && load->needs_double)
        return fail(BMX_ERR_UNSUPPORTED,
                    "%s has no double precision, so it cannot run d and z calls", d->info.name);
    return BMX_OK;
}

int64_t device_capacity(const device *d) {
    const int64_t cap = the_settings()->device_memory;
    if (d->info.is_host)
        return INT64_MAX;
    /* The rest is for the driver and the vendor's workspaces. */
    const int64_t usable = d->info.memory / 16 * 15;
    return cap ? min(cap, usable) : usable / d->sharers;
}
