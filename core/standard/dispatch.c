#include "standard/dispatch.h"

#include "base/fork.h"
#include "base/settings.h"
#include "observe/observe.h"
#include "routine/routine.h"

#include <stdlib.h>
#include <unistd.h>

typedef struct {
    selection wanted, fallback;
    char misspelling[MESSAGE_SIZE];
    _Atomic int parsed; /* the value of `selections` then */
    atomic_bool has_shortcuts;
} binding_state;

static binding_state states[MOST_BINDINGS];
static _Atomic int selections = 1;
static char *selected; /* in place of BLASMUX_BACKEND, after the first selection */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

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

/* A library that has no CBLAS for us is the binding's own, and is called as the caller would. */
static shortcut shortcut_to(const binding *b, const device *host, bool is_own, int variant) {
    const routine_row *row = &routine_table[BMX_ROUTINE_OF(variant)];
    int integer_size;
    const bmx_function cblas = host->backend->cblas_function(host->handle, variant, &integer_size);
    const bool is_fortran = !cblas && is_own && b->family.is_fortran && !row->is_recast;
    const bmx_function function = is_fortran ? b->own[variant] : cblas;
    /* BLIS spreads a NaN from the imaginary part of a Hermitian diagonal, which BLAS ignores. */
    if (!function || row->operand[BMX_C].structure == BMX_HERMITIAN ||
        (!is_fortran && integer_size > b->family.integer_size))
        return (shortcut){.function = NULL};
    return (shortcut){largest_side(row->form), function, largest_small_call(host, row->form),
                      is_fortran};
}

__attribute__((noinline)) static void open_shortcuts(binding *b, const candidate *host) {
    shortcut *cuts = calloc((size_t)BMX_VARIANTS, sizeof *cuts);
    if (!cuts)
        return;
    for (int variant = 0; variant < BMX_VARIANTS; variant++)
        cuts[variant] = shortcut_to(b, host->device, b->family.own && !host->qualifier, variant);
    set_shortcuts(b, cuts);
    free(cuts);
    /* Only the backend knows whether its library has been taken down. */
    atexit(close_all_shortcuts);
}

static void consider_shortcuts(binding *b, binding_state *state) {
    selection *wanted = &state->wanted;
    if (atomic_exchange(&state->has_shortcuts, true) || is_observing())
        return;
    for (candidate *c = wanted->candidates; c < wanted->candidates + wanted->count; c++)
        if (is_host_candidate(c) && candidate_open(wanted, c) == BMX_OK) {
            open_shortcuts(b, c);
            return;
        }
}

static void hold_states(void) {
    pthread_mutex_lock(&lock);
}

static void release_states(bool is_child) {
    (void)is_child;
    pthread_mutex_unlock(&lock);
}

static void parse_selections(const binding *b, binding_state *state, const char *text) {
    selection_free(&state->wanted);
    selection_free(&state->fallback);
    selection_parse(catalog[0].name, &b->family, &state->fallback);
    const bool is_valid = selection_parse(text, &b->family, &state->wanted) == BMX_OK;
    snprintf(state->misspelling, sizeof state->misspelling, "%s", is_valid ? "" : bmx_error());
    state->has_shortcuts = false;
    state->parsed = selections;
}

static binding_state *state_of(const binding *b) {
    binding_state *state = &states[b->number];
    if (state->parsed != selections) {
        const char *text = selections > 1 ? selected : the_settings()->backend;
        on_fork(FORK_DISPATCH, hold_states, release_states);
        hold_states();
        if (state->parsed != selections)
            parse_selections(b, state, text);
        release_states(false);
    }
    return state;
}

bmx_status select_backends(const char *text) {
    close_all_shortcuts();
    free(selected);
    selected = strdup(text ? text : "");
    selections++;
    const char *misspelling = state_of(default_binding(SPELLING_CBLAS))->misspelling;
    return *misspelling ? fail(BMX_ERR_ARGUMENT, "%s", misspelling) : BMX_OK;
}

void give_up(void) {
    notice("%s", bmx_error());
    abort();
}

/* A CPU library that the user named serves before the caller's own. */
static selection *hosts_for(binding_state *state) {
    selection *wanted = &state->wanted;
    for (int at = 0; !*state->misspelling && at < wanted->count; at++)
        if (is_host_candidate(&wanted->candidates[at]) &&
            candidate_open(wanted, &wanted->candidates[at]) == BMX_OK)
            return wanted;
    return &state->fallback;
}

choice choose_host(binding *b, const char *reason) {
    choice chosen = {NULL, reason};
    if (selection_open_any(hosts_for(state_of(b)), &chosen.device) != BMX_OK)
        give_up();
    return chosen;
}

/* A child of fork has its own cause to tell, and a loss is told even after a lesser failure. */
static bool is_news(const device *failed) {
    static _Atomic pid_t told_in;
    const bool is_first = atomic_exchange(&told_in, getpid()) != getpid();
    const bool is_loss = failed && failed->lost_because;
    const bool is_new_loss = (is_loss || is_first) && newly_lost_device();
    return is_loss ? is_new_loss : is_first;
}

choice fall_back(binding *b, const device *failed) {
    if (failed)
        set_error(BMX_ERR_DEVICE, "%s failed: %s", failed->label, bmx_error());
    if (the_settings()->strict) {
        set_error(BMX_ERR_DEVICE, "%s. BLASMUX_STRICT forbids using the CPU instead", bmx_error());
        give_up();
    }
    if (is_news(failed))
        notice("%s. Using the CPU instead", bmx_error());
    return choose_host(b, "a fallback");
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

choice choose_device(binding *b, const bmx_call *call) {
    binding_state *state = state_of(b);
    choice chosen;
    if (*state->misspelling) {
        set_error(BMX_ERR_ARGUMENT, "BLASMUX_BACKEND: %s", state->misspelling);
        return fall_back(b, NULL);
    }
    if (route(&state->wanted, call, NULL, &chosen) != BMX_OK)
        return fall_back(b, NULL);
    tell_of_missing_members(&state->wanted);
    if (!state->has_shortcuts)
        consider_shortcuts(b, state);
    return chosen;
}
