/* For each binding: its backends, and its short cuts to the CPU's library. */
#include "base/fork.h"
#include "base/settings.h"
#include "observe/observe.h"
#include "route/starter.h"
#include "routine/routine.h"
#include "standard/standard.h"

#include <stdlib.h>

typedef struct backend_list {
    selection backends;
    struct backend_list *earlier; /* other threads may still be using it */
} backend_list;

typedef struct {
    backend_list first, *_Atomic latest;
    _Atomic int parsed;     /* the value of `selections` then */
    _Atomic int considered; /* the value of `changes` then */
} binding_state;

static binding_state states[MAX_BINDINGS];
static _Atomic int selections = 1, changes = 1;
static char *selected; /* in place of BLASMUX_BACKEND, after the first selection */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* Below these sizes no device can win back its latency. */
static uint64_t largest_small_call(const device *host, routine_form form) {
    const double latency = 25e-6, products = host->info.speed.flops[1] * latency / 2;
    if (form == FORM_MATRIX)
        return (uint64_t)fmin(fmax(products, 1 << 21), 1 << 24);
    /* omatcopy only moves data, and the library's is faster than our kernel. */
    if (form == FORM_HELPER)
        return 1 << 30;
    return form == FORM_VECTOR ? 1 << 17 : 1 << 20;
}

/* CPU libraries run such vectors on the calling thread, with no lock. Matrices of such sides stay
 * within largest_small_call. A longer copy may gain by our threads. */
static uint64_t largest_side(const routine_row *row) {
    const routine_form form = row->form;
    if (row->operation == BMX_OP_COPY)
        return 1 << 11;
    return form == FORM_VECTOR ? 1 << 13 : form == FORM_MATRIX ? 1 << 7 : 1 << 10;
}

/* A library that has no CBLAS for us is the binding's own, and is called as the caller would. */
static shortcut shortcut_to(const binding *b, const device *host, bool is_own, int variant) {
    const routine_row *row = &routine_table[BMX_ROUTINE_OF(variant)];
    int integer_size;
    /* Its binding has the function. The limit is on a matrix's elements. */
    if (row->form == FORM_LAPACK)
        return (shortcut){.max_products = 1 << 16};
    const bmx_function cblas =
        host->backend->host->cblas_function(host->handle, variant, &integer_size);
    const bool is_fortran = !cblas && is_own && b->family.is_fortran && !row->is_recast;
    const bmx_function function = is_fortran ? b->own[variant] : cblas;
    /* BLIS spreads a NaN from the imaginary part of a Hermitian diagonal, which BLAS ignores. */
    if (!function || row->operand[BMX_C].structure == BMX_HERMITIAN ||
        (!is_fortran && integer_size > b->family.integer_size))
        return (shortcut){.function = NULL};
    return (shortcut){largest_side(row), function, largest_small_call(host, row->form), is_fortran};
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

void consider_shortcuts(binding *b) {
    _Atomic int *considered = &states[b->number].considered;
    const int seen = changes;
    if (*considered == seen || atomic_exchange(considered, seen) == seen || is_observing())
        return;
    selection *s = backends_of(b);
    for (candidate *c = s->candidates; c < s->candidates + s->count; c++)
        if (is_host_candidate(c) && candidate_open(s, c) == BMX_OK) {
            open_shortcuts(b, c);
            break;
        }
    if (changes != seen) {
        set_shortcuts(b, NULL);
        *considered = 0;
    }
}

/* The first count stops those that are being opened. The second reopens any that this has closed
 * after they were considered afresh. */
void reconsider_shortcuts(void) {
    changes++;
    close_all_shortcuts();
    changes++;
}

/* A list that is not valid becomes one backend that does not work, so that calls fall back. */
static bmx_status parse_backends(const binding *b, binding_state *state, const char *text) {
    backend_list *list = state->latest ? calloc(1, sizeof *list) : &state->first;
    if (!list)
        return no_host_memory();
    selection *s = &list->backends;
    const bmx_status status = selection_parse(text, &b->family, s);
    if (status != BMX_OK) {
        selection_free(s);
        s->candidates[s->count++] = (candidate){.status = status};
        snprintf(s->candidates[0].problem, MESSAGE_SIZE, "BLASMUX_BACKEND: %s", bmx_error());
    }
    list->earlier = state->latest;
    state->latest = list;
    state->parsed = selections;
    return status;
}

static pthread_mutex_t *lists_lock(void) {
    on_fork(FORK_SHORTCUTS, &lock, NULL, NULL);
    return &lock;
}

selection *backends_of(const binding *b) {
    binding_state *state = &states[b->number];
    if (state->parsed != selections) {
        const char *variable = the_settings()->backend;
        LOCKED(lists_lock());
        if (state->parsed != selections)
            parse_backends(b, state, selections > 1 ? selected : variable);
    }
    return &state->latest->backends;
}

bmx_status select_backends(const char *text) {
    const binding *b = default_binding(SPELLING_CBLAS);
    wait_for_start(INFINITY);
    pthread_mutex_lock(lists_lock());
    free(selected);
    selected = strdup(text ? text : "");
    selections++;
    const bmx_status status = parse_backends(b, &states[b->number], text);
    pthread_mutex_unlock(&lock);
    reconsider_shortcuts();
    return status;
}
