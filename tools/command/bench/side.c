#include "bench/side.h"

#include "cpu/callers.h"

#include <dlfcn.h>
#include <math.h>
#include <string.h>

void *load_peer(const char *path) {
#ifdef __SANITIZE_ADDRESS__
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
#else
    /* Or its calls to itself would come to blasmux. */
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL | RTLD_DEEPBIND);
#endif
    if (!library)
        refuse("--peer: %s. This peer must be a library, such as libopenblas.so.0", dlerror());
    return library;
}

static void load_library(side *c, const problem *p) {
    const int variant = BMX_VARIANT(p->args.routine, p->args.type);
    void *library = load_peer(c->name);
    c->function = (bmx_function)dlsym(library, cblas_names[variant]);
    c->is_fortran = !c->function && p->args.layout != BMX_ROW_MAJOR;
    if (c->is_fortran)
        c->function = (bmx_function)dlsym(library, fortran_names[variant]);
    if (!c->function)
        refuse("--peer: %s has no %s", c->name,
               (c->is_fortran ? fortran_names : cblas_names)[variant]);
}

static void check_room(const problem *p, const raw_device *d) {
    double total = 0;
    for (const array *a = p->arrays; a < p->arrays + 3; a++)
        total += (double)array_bytes(a);
    if (!d->info->is_host && total > (double)d->info->memory)
        refuse("this size needs %.3g GiB on %s, which has %.3g; try --mode roundtrip --peer none",
               total / (1 << 30), d->label, (double)d->info->memory / (1 << 30));
}

/* So that a CPU library's tiny calls pass through no more of our code than blasmux's do. NULL
 * where the backend would give a workaround, which lies in the plugin itself. */
static bmx_function host_function(const problem *p, const raw_device *d) {
    if (!d->info->is_host)
        return NULL;
    int size;
    Dl_info owner, plugin;
    const bmx_function function = d->backend->host->cblas_function(
        d->handle, BMX_VARIANT(p->args.routine, p->args.type), &size);
    const bool is_the_librarys = dladdr((void *)function, &owner) && dladdr(d->backend, &plugin) &&
                                 owner.dli_fbase != plugin.dli_fbase;
    return is_the_librarys ? function : NULL;
}

void open_side(side *c) {
    const char *second;
    must(bmx_open(c->backend ? c->backend : "auto", &c->ctx));
    must(bmx_private_member(c->backend, 1, &second));
    if (second || !c->is_resident)
        return;
    must(bmx_private_device(c->ctx, &c->device));
    for (int at = 0; at < 2 && !c->device.info->is_host; at++)
        must(c->device.backend->queues.new_event(c->device.handle, true, &c->clock[at]));
}

void prepare_side(side *c, const bench_request *asked, const char *peer, problem *p) {
    const bool is_path = peer && !strchr(peer, ':') && (strchr(peer, '/') || strstr(peer, ".so"));
    const bool stays = peer && strcmp(peer, "resident") == 0;
    const bool is_vendor = stays || (peer && strcmp(peer, "vendor") == 0);
    *c = (side){.kind = is_vendor ? VENDOR
                        : is_path ? OTHER_LIBRARY
                                  : BLASMUX,
                .name = peer ? peer : "blasmux",
                .backend = peer && !is_vendor ? peer : asked->backend,
                .is_resident = stays || (asked->mode == RESIDENT && !is_path)};
    if (is_path && !cblas_names[BMX_VARIANT(p->args.routine, p->args.type)])
        refuse("--peer: not every BLAS library has %s", routine_table[p->args.routine].key);
    if (is_path) {
        load_library(c, p);
        return;
    }
    open_side(c);
    c->function = standard_function(p, BY_CBLAS);
    if (is_vendor) {
        must(bmx_private_device(c->ctx, &c->device));
        if (!c->device.backend->blas.run_reference)
            refuse("--peer %s: %s has no vendor's library", peer, c->device.label);
        c->function = host_function(p, &c->device);
        check_room(p, &c->device);
        must(vendor_allocate(p, c->ctx, &c->copy));
        for (int slot = BMX_A; slot <= BMX_C; slot++)
            must(vendor_upload(p, &c->copy, slot));
        must(c->device.backend->queues.finish(c->device.queue));
    } else if (c->is_resident) {
        if (!mats_can_express(p))
            refuse("Mats have no such call; try --mode roundtrip");
        must(wrap_problem(p, false, &c->mats));
    }
}

void close_side(side *c) {
    for (int at = 0; at < 2 && c->clock[at]; at++)
        c->device.backend->queues.free_event(c->clock[at]);
    if (c->kind == VENDOR)
        vendor_free(&c->copy);
    else if (c->is_resident)
        must(free_mats(&c->mats));
    must(bmx_close(c->ctx));
}

/* Puts the output's first values wherever the side keeps it. */
static void restore_output(side *c, problem *p, int slot) {
    array *a = &p->arrays[slot];
    const bmx_mat whole = c->mats.wholes[slot];
    if (c->kind == BLASMUX && c->is_resident) {
        /* A copy onto itself takes it to the device before the clock starts. */
        must(bmx_write(whole, BMX_COL_MAJOR, a->before, whole.rows));
        if (is_floating(a->type) || is_half(a->type))
            must(bmx_copy(c->ctx, whole, whole));
        must(bmx_wait(c->ctx));
        return;
    }
    memcpy(a->now, a->before, array_bytes(a));
    if (a->type == BMX_I64)
        memset(a->now + a->lead * size_of(BMX_I64), 0, sizeof(int64_t));
    if (c->kind == VENDOR && c->is_resident) {
        must(vendor_upload(p, &c->copy, slot));
        must(c->device.backend->queues.finish(c->device.queue));
    }
}

static void call_vendor(const side *c, const problem *p) {
    for (int slot = BMX_A; !c->is_resident && slot <= BMX_C; slot++)
        if (slot != BMX_C || reads_output(p) || p->arrays[BMX_C].structure || !p->routine->product)
            must(vendor_upload(p, &c->copy, slot));
    must(c->device.backend->blas.run_reference(c->device.queue, &c->copy.call));
    for (int slot = BMX_B; !c->is_resident && slot <= BMX_C; slot++)
        if (p->arrays[slot].is_output)
            must(vendor_download(p, &c->copy, slot));
}

static void make_calls(const side *c, const problem *p, int64_t calls) {
    const bmx_args call = host_arguments(p);
    for (int64_t at = 0; at < calls; at++)
        if (c->kind == VENDOR && !c->function)
            call_vendor(c, p);
        else if (c->kind == BLASMUX && c->is_resident)
            must(call_on_mats(p, &c->mats, c->ctx));
        else
            (c->is_fortran ? call_fortran : call_cblas)(c->function, &call);
}

static void point_standard_calls(const side *c, problem *p) {
    static const side *selected;
    static const char *selected_backend;
    if (c->kind != BLASMUX || c->is_resident || (selected && selected_backend == c->backend))
        return;
    must(bmx_private_select(c->backend));
    selected = c;
    selected_backend = c->backend;
    /* The first call after that takes the long way. */
    make_calls(c, p, 1);
}

double start_clocks(const side *c) {
    if (c->clock[0])
        must(c->device.backend->queues.mark(c->device.queue, c->clock[0]));
    return seconds_now();
}

void stop_clocks(const side *c, double start, int64_t calls, double *seconds,
                 double *device_seconds) {
    const bmx_backend *backend = c->device.backend;
    if (c->clock[1])
        must(backend->queues.mark(c->device.queue, c->clock[1]));
    if (c->is_resident)
        must(backend ? backend->queues.finish(c->device.queue) : bmx_wait(c->ctx));
    *seconds = (seconds_now() - start) / (double)calls;
    *device_seconds = NAN;
    if (backend && c->clock[0])
        must(backend->queues.seconds_between(c->clock[0], c->clock[1], device_seconds));
    *device_seconds /= (double)calls;
}

void time_calls(side *c, problem *p, int64_t calls, double *seconds, double *device_seconds) {
    void *home;
    point_standard_calls(c, p);
    /* The last side has left the caches, and the threads, its own way. */
    make_calls(c, p, calls / 2);
    for (int slot = BMX_B; slot <= BMX_C; slot++)
        if (p->arrays[slot].is_output)
            restore_output(c, p, slot);
    /* The threads that staged the output look out for work for a while, and would slow the calls.
     */
    for (const double until = seconds_now() + 2e-3; c->clock[0] && seconds_now() < until;)
        continue;
    const double start = start_clocks(c);
    make_calls(c, p, calls);
    stop_clocks(c, start, calls, seconds, device_seconds);
    for (int slot = BMX_B; c->is_resident && slot <= BMX_C; slot++)
        if (p->arrays[slot].is_output)
            must(c->kind == VENDOR ? vendor_download(p, &c->copy, slot)
                                   : bmx_host(c->mats.wholes[slot], BMX_READ, &home));
}

static void move_array(array *a, char *to) {
    memcpy(to, a->now, array_bytes(a));
    a->before = a->before == a->now ? to : a->before;
    a->now = to;
}

void pin_arrays(const bench_request *asked, problem *p, pinning *pins) {
    *pins = (pinning){.ctx = NULL};
    if (asked->mode != ZERO_COPY)
        return;
    must(bmx_open(asked->backend ? asked->backend : "auto", &pins->ctx));
    must(bmx_private_device(pins->ctx, &pins->device));
    const raw_device *d = &pins->device;
    for (int slot = BMX_A; slot <= BMX_C && !d->info->is_host && !d->info->shares_host_memory;
         slot++) {
        array *a = &p->arrays[slot];
        void *pinned;
        if (!a->kind)
            continue;
        must(d->backend->transfers->allocate_pinned(d->handle, array_bytes(a), &pins->handles[slot],
                                                    &pinned));
        pins->pageable[slot] = a->now;
        move_array(a, pinned);
    }
}

void unpin_arrays(problem *p, pinning *pins) {
    for (int slot = BMX_A; slot <= BMX_C; slot++) {
        char *pinned = p->arrays[slot].now;
        if (!pins->pageable[slot])
            continue;
        move_array(&p->arrays[slot], pins->pageable[slot]);
        pins->device.backend->transfers->release_pinned(pins->device.handle, pins->handles[slot],
                                                        pinned);
    }
    must(bmx_close(pins->ctx));
}
