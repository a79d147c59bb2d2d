#include "dispatch/recover.h"

#include "base/settings.h"
#include "device/pool.h"
#include "observe/observe.h"

#include <stdlib.h>
#include <unistd.h>

#define SMALLEST_BUDGET (64 * KIB)

enum { MAX_WAITS = 10000 };

bmx_status take_queue(device *d, queue **taken) {
    const bmx_status status = queue_take(d, taken);
    return status == BMX_ERR_OUT_OF_MEMORY && pool_empty(d) ? queue_take(d, taken) : status;
}

/* Resident Mats give way only if they leave less than a quarter. */
memory_budget starting_budget(device *d) {
    return (memory_budget){.bytes = max(pool_available(d), device_capacity(d) / 4)};
}

/* Other threads' calls will give their memory back, or may just have. False once it is hopeless. */
static bool wait_for_others(device *d, memory_budget *budget) {
    const bool has_others = --d->active_calls > 0;
    if (has_others)
        usleep(1000);
    d->active_calls++;
    budget->waits += has_others ? 1 : MAX_WAITS / 2;
    return budget->waits <= MAX_WAITS;
}

bool retry_with_less(device *d, memory_budget *budget, bmx_status status) {
    /* Vendors report a kernel that there is no room to load as a failed launch. */
    budget->is_short =
        status == BMX_ERR_OUT_OF_MEMORY || (status == BMX_ERR_DEVICE && budget->is_short);
    if (budget->is_short && budget->bytes / 2 >= SMALLEST_BUDGET) {
        /* The vendor's own workspaces come from outside the pool. */
        pool_empty(d);
        budget->bytes /= 2;
        return true;
    }
    if (status != BMX_ERR_OUT_OF_MEMORY || !wait_for_others(d, budget))
        return false;
    budget->bytes = min(starting_budget(d).bytes, 16 * SMALLEST_BUDGET);
    return true;
}

void give_up(void) {
    notice("%s", bmx_error());
    abort();
}

/* A child of fork has its own cause to tell, and so have new settings. A loss is told even after a
 * lesser failure. */
static bool is_news(const device *failed) {
    static _Atomic pid_t told_in;
    static const settings *_Atomic told_under;
    const settings *given = the_settings();
    const bool are_settings_new = atomic_exchange(&told_under, given) != given;
    const bool is_first = atomic_exchange(&told_in, getpid()) != getpid() || are_settings_new;
    const bool is_loss = failed && failed->lost_because;
    const bool is_new_loss = (is_loss || is_first) && newly_lost_device();
    return is_loss ? is_new_loss : is_first;
}

static void give_up_if_strict(bmx_status status) {
    if (the_settings()->strict) {
        set_error(status, "%s. BLASMUX_STRICT forbids using the CPU instead", bmx_error());
        give_up();
    }
}

device *reserve_host(selection *s) {
    static atomic_bool is_told;
    choice host;
    const bmx_status status = route_to_host(s, "", &host);
    if (status == BMX_OK)
        return host.device;
    give_up_if_strict(status);
    the_ledger()->was_called = true;
    if (!atomic_exchange(&is_told, true))
        notice("%s. Calls go straight to the program's own library", bmx_error());
    return NULL;
}

bmx_status fall_back(task *t, const device *failed, bmx_status status) {
    if (!t || !t->may_fall_back)
        return status;
    if (failed)
        set_error(status, "%s failed: %s", failed->label, bmx_error());
    give_up_if_strict(status);
    if (is_news(failed))
        notice("%s. Using the CPU instead", bmx_error());
    if (route_to_host(t->backends, "a fallback", &t->where) != BMX_OK)
        give_up();
    return BMX_OK;
}

void tell_of_missing_backends(selection *s) {
    for (candidate *c = s->candidates; c < s->candidates + s->count; c++)
        if (c->is_named && c->status != BMX_OK && !c->is_reported &&
            !atomic_exchange(&c->is_reported, true))
            notice("%s", c->problem);
    const device *lost = s->count > 1 ? newly_lost_device() : NULL;
    if (lost)
        notice("%s is no longer used: %s", lost->label, lost->lost_because);
}
