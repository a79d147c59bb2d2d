#include "standard/dispatch.h"

#include "base/settings.h"
#include "observe/observe.h"
#include "routine/routine.h"

#include <stdlib.h>
#include <unistd.h>

shortcut shortcuts[FAMILIES][BMX_VARIANTS], narrow_shortcuts[FAMILIES][BMX_VARIANTS];

static const bmx_family families[FAMILIES] = {[FAMILY_STANDARD] = {"", "", 4},
                                              [FAMILY_STANDARD_64] = {"", "64_", 8},
                                              [FAMILY_WHEEL] = {"scipy_", "", 4},
                                              [FAMILY_WHEEL_64] = {"scipy_", "64_", 8}};

static struct {
    selection wanted, fallback;
    atomic_bool has_shortcuts;
} states[FAMILIES];

static char misspelling[MESSAGE_SIZE];

const bmx_family *family_of(family symbols) {
    return &families[symbols];
}

/* Below these sizes no device can win back its latency. */
static uint64_t largest_small_call(const device *host, routine_form form) {
    const double latency = 25e-6, products = host->info.speed.flops[1] * latency / 2;
    if (form == FORM_MATRIX)
        return (uint64_t)fmin(fmax(products, 1 << 21), 1 << 24);
    return form == FORM_VECTOR ? 1 << 17 : 1 << 20;
}

/* CPU libraries run such vectors on the calling thread, with no lock. Matrices of such sides stay
 * within largest_small_call. */
static uint64_t largest_side(routine_form form) {
    return form == FORM_VECTOR ? 1 << 13 : form == FORM_MATRIX ? 1 << 7 : 1 << 10;
}

static void set_limits(shortcut *cut, uint64_t side, uint64_t products) {
    __atomic_store_n(&cut->largest_side, side, __ATOMIC_RELEASE);
    cut->most_products = products;
}

static void close_shortcuts(void) {
    for (int symbols = 0; symbols < FAMILIES; symbols++)
        for (int variant = 0; variant < BMX_VARIANTS; variant++) {
            set_limits(&shortcuts[symbols][variant], 0, 0);
            set_limits(&narrow_shortcuts[symbols][variant], 0, 0);
        }
}

static void open_shortcuts(family symbols, const device *host) {
    for (int variant = 0; variant < BMX_VARIANTS; variant++) {
        int integer_size;
        const bmx_function function =
            host->backend->cblas_function(host->handle, variant, &integer_size);
        const bool is_narrow = integer_size < families[symbols].integer_size;
        shortcut *cut = &(is_narrow ? narrow_shortcuts : shortcuts)[symbols][variant];
        const routine_row *row = &routine_table[BMX_ROUTINE_OF(variant)];
        /* BLIS spreads a NaN from the imaginary part of a Hermitian diagonal, which BLAS ignores.
         */
        const bool is_trusted = row->operand[BMX_C].structure != BMX_HERMITIAN;
        if (function && is_trusted && integer_size <= families[symbols].integer_size) {
            cut->function = function;
            set_limits(cut, largest_side(row->form), largest_small_call(host, row->form));
        }
    }
    /* Only the backend knows whether its library has been taken down. */
    atexit(close_shortcuts);
}

static void consider_shortcuts(family symbols) {
    selection *wanted = &states[symbols].wanted;
    if (atomic_exchange(&states[symbols].has_shortcuts, true) || is_observing())
        return;
    for (candidate *c = wanted->candidates; c < wanted->candidates + wanted->count; c++)
        if (is_host_candidate(c) && candidate_open(wanted, c) == BMX_OK) {
            open_shortcuts(symbols, c->device);
            return;
        }
}

static bmx_status parse_all(const char *text) {
    bmx_status status = BMX_OK;
    for (int symbols = 0; symbols < FAMILIES; symbols++) {
        selection_free(&states[symbols].wanted);
        selection_free(&states[symbols].fallback);
        selection_parse(catalog[0].name, &families[symbols], &states[symbols].fallback);
        status = selection_parse(text, &families[symbols], &states[symbols].wanted);
        states[symbols].has_shortcuts = false;
    }
    snprintf(misspelling, sizeof misspelling, "%s", status == BMX_OK ? "" : bmx_error());
    return status;
}

static void parse_variable(void) {
    parse_all(the_settings()->backend);
}

static void need_selections(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, parse_variable);
}

bmx_status select_backends(const char *text) {
    need_selections();
    close_shortcuts();
    return parse_all(text);
}

void give_up(void) {
    notice("%s", bmx_error());
    abort();
}

/* A CPU library that the user named serves before the default one. */
static selection *hosts_for(family symbols) {
    selection *wanted = &states[symbols].wanted;
    for (int at = 0; !*misspelling && at < wanted->count; at++)
        if (is_host_candidate(&wanted->candidates[at]) &&
            candidate_open(wanted, &wanted->candidates[at]) == BMX_OK)
            return wanted;
    return &states[symbols].fallback;
}

/* A child of fork has its own cause to tell, and a loss is told even after a lesser failure. */
static bool is_news(const device *failed) {
    static _Atomic pid_t told_in;
    const bool is_first = atomic_exchange(&told_in, getpid()) != getpid();
    const bool is_loss = failed && failed->lost_because;
    const bool is_new_loss = (is_loss || is_first) && newly_lost_device();
    return is_loss ? is_new_loss : is_first;
}

choice fall_back(family symbols, const device *failed) {
    choice chosen = {NULL, "a fallback"};
    if (failed)
        set_error(BMX_ERR_DEVICE, "%s failed: %s", failed->label, bmx_error());
    if (the_settings()->strict) {
        set_error(BMX_ERR_DEVICE, "%s. BLASMUX_STRICT forbids using the CPU instead", bmx_error());
        give_up();
    }
    if (is_news(failed))
        notice("%s. Using the CPU instead", bmx_error());
    if (selection_open_any(hosts_for(symbols), &chosen.device) != BMX_OK)
        give_up();
    return chosen;
}

/* Another member of the list took the call, so this is no fallback; but the user asked for it. */
static void tell_of_missing_members(selection *wanted) {
    for (candidate *c = wanted->candidates; c < wanted->candidates + wanted->count; c++)
        if (c->is_named && c->status != BMX_OK && !c->is_reported &&
            !atomic_exchange(&c->is_reported, true))
            notice("%s", c->problem);
    const device *lost = wanted->count > 1 ? newly_lost_device() : NULL;
    if (lost)
        notice("%s is no longer used: %s", lost->label, lost->lost_because);
}

choice choose_device(family symbols, const bmx_call *call) {
    selection *wanted = &states[symbols].wanted;
    choice chosen;
    need_selections();
    if (*misspelling) {
        set_error(BMX_ERR_ARGUMENT, "BLASMUX_BACKEND: %s", misspelling);
        return fall_back(symbols, NULL);
    }
    if (route(wanted, call, NULL, &chosen) != BMX_OK)
        return fall_back(symbols, NULL);
    tell_of_missing_members(wanted);
    if (!states[symbols].has_shortcuts)
        consider_shortcuts(symbols);
    return chosen;
}
