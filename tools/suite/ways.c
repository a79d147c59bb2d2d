#include "suite/ways.h"

#include "cpu/callers.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

const char *const way_names[WAYS] = {"CBLAS",
                                     "64-bit CBLAS",
                                     "Fortran",
                                     "Mats",
                                     "Mats and scalars in Mats",
                                     "the vendor's own routine"};

bmx_function standard_function(const problem *p, way how) {
    const char *plain = routine_name(p->args.routine, p->args.type);
    const char *listed = cblas_names[BMX_VARIANT(p->args.routine, p->args.type)];
    char name[48];
    if (how == BY_FORTRAN)
        snprintf(name, sizeof name, "%s_", plain);
    else
        snprintf(name, sizeof name, "%s%s%s", listed ? "" : "cblas_", listed ? listed : plain,
                 how == BY_CBLAS_64 ? "_64" : "");
    return (bmx_function)dlsym(RTLD_DEFAULT, name);
}

static void call_rotation(const problem *p, way how, bmx_function function) {
    const array *numbers = &p->arrays[BMX_C];
    void *at[5];
    for (int64_t place = 0; place < 5; place++)
        at[place] = numbers->now + (numbers->lead + place) * size_of(numbers->type);
    if (p->args.routine == BMX_ROTG)
        ((void (*)(void *, void *, void *, void *))function)(at[0], at[1], at[2], at[3]);
    else if (how == BY_FORTRAN)
        ((void (*)(void *, void *, void *, void *, void *))function)(at[0], at[1], at[2], at[3],
                                                                     at[4]);
    else if (numbers->type == BMX_F32)
        ((void (*)(void *, void *, void *, float, void *))function)(at[0], at[1], at[2],
                                                                    *(float *)at[3], at[4]);
    else
        ((void (*)(void *, void *, void *, double, void *))function)(at[0], at[1], at[2],
                                                                     *(double *)at[3], at[4]);
}

static bmx_status run_standard(const problem *p, way how) {
    const bmx_args call = host_arguments(p);
    const bmx_function function = standard_function(p, how);
    if (!routine_table[call.routine].is_standard ||
        (how == BY_FORTRAN && call.layout == BMX_ROW_MAJOR))
        return BMX_ERR_UNSUPPORTED;
    if (p->routine->operation == BMX_OP_SCALAR)
        call_rotation(p, how, function);
    else
        (how == BY_FORTRAN ? call_fortran
         : how == BY_CBLAS ? call_cblas
                           : call_cblas_64)(function, &call);
    return BMX_OK;
}

static bmx_status run_on_mats(const problem *p, bool with_scalars, bmx_ctx *ctx) {
    const routine_row *row = &routine_table[p->args.routine];
    mats m;
    if (!mats_can_express(p) || (with_scalars && !takes_argument(row, ARG_ALPHA)))
        return BMX_ERR_UNSUPPORTED;
    bmx_status status = wrap_problem(p, with_scalars, &m);
    if (status == BMX_OK)
        status = (row->is_sparse ? call_on_sparse : call_on_mats)(p, &m, ctx);
    const bmx_status freed = free_mats(&m);
    /* The library's own refusal must not pass for a way that does not apply. */
    return status == BMX_ERR_UNSUPPORTED ? BMX_ERR_DEVICE : status != BMX_OK ? status : freed;
}

bmx_status vendor_allocate(const problem *p, bmx_ctx *ctx, vendor_copy *copy) {
    *copy = (vendor_copy){.call = host_arguments(p)};
    bmx_status status = bmx_private_device(ctx, &copy->device);
    for (int slot = BMX_A; slot <= BMX_C && !(status == BMX_OK && copy->device.info->is_host);
         slot++) {
        void **buffer = &copy->call.operand[slot].buffer, *made = NULL;
        if (status == BMX_OK && *buffer)
            status = copy->device.backend->devices.allocate(copy->device.handle,
                                                            array_bytes(&p->arrays[slot]), &made);
        *buffer = status == BMX_OK ? made : NULL;
    }
    return status;
}

static bmx_region whole_array(const problem *p, const vendor_copy *copy, int slot) {
    const size_t bytes = array_bytes(&p->arrays[slot]);
    return (bmx_region){copy->call.operand[slot].buffer, 0, bytes, 1, bytes, bytes};
}

bmx_status vendor_upload(const problem *p, const vendor_copy *copy, int slot) {
    const bmx_region region = whole_array(p, copy, slot);
    if (copy->device.info->is_host || !region.buffer)
        return BMX_OK;
    return copy->device.backend->transfers->upload(copy->device.queue, p->arrays[slot].now,
                                                   &region);
}

bmx_status vendor_download(const problem *p, const vendor_copy *copy, int slot) {
    const bmx_region region = whole_array(p, copy, slot);
    if (copy->device.info->is_host || !region.buffer)
        return BMX_OK;
    const bmx_status status =
        copy->device.backend->transfers->download(copy->device.queue, &region, p->arrays[slot].now);
    return status == BMX_OK ? copy->device.backend->queues.finish(copy->device.queue) : status;
}

void vendor_free(vendor_copy *copy) {
    if (!copy->device.backend || copy->device.info->is_host)
        return;
    copy->device.backend->queues.finish(copy->device.queue);
    for (int slot = BMX_A; slot <= BMX_C; slot++)
        if (copy->call.operand[slot].buffer)
            copy->device.backend->devices.release(copy->device.handle,
                                                  copy->call.operand[slot].buffer);
}

static bmx_status run_on_vendor(const problem *p, bmx_ctx *ctx) {
    const array *output = &p->arrays[BMX_C];
    const routine_row *row = &routine_table[p->args.routine];
    vendor_copy copy;
    if (row->form == FORM_SCALAR || row->form == FORM_HELPER || row->is_sparse)
        return BMX_ERR_UNSUPPORTED;
    /* A vendor may write an index of 32 bits. */
    if (output->type == BMX_I64)
        memset(output->now + output->lead * size_of(BMX_I64), 0, sizeof(int64_t));
    bmx_status status = vendor_allocate(p, ctx, &copy);
    if (status == BMX_OK && !copy.device.backend->blas.run_reference)
        status = BMX_ERR_UNSUPPORTED;
    for (int slot = BMX_A; status == BMX_OK && slot <= BMX_C; slot++)
        status = vendor_upload(p, &copy, slot);
    if (status == BMX_OK)
        status = copy.device.backend->blas.run_reference(copy.device.queue, &copy.call);
    for (int slot = BMX_A; status == BMX_OK && slot <= BMX_C; slot++)
        status = vendor_download(p, &copy, slot);
    vendor_free(&copy);
    return status;
}

bmx_status run_problem(problem *p, way how, bmx_ctx *ctx) {
    reset_outputs(p);
    if (how == BY_VENDOR)
        return run_on_vendor(p, ctx);
    return how >= BY_MATS ? run_on_mats(p, how == BY_MATS_WITH_SCALARS, ctx) : run_standard(p, how);
}
