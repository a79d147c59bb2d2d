#include "binding/binding.h"

#include "base/fork.h"
#include "base/loader.h"
#include "base/settings.h"
#include "binding/conventions.h"
#include "binding/scope.h"
#include "observe/observe.h"

binding exported[SPELLINGS];
shortcut inlined_cuts[SPELLINGS][BMX_VARIANTS];

/* The default ones come first, by spelling. Each has an opaque twin. */
static binding bindings[MAX_BINDINGS], twins[MAX_BINDINGS];
static bmx_function functions[MAX_BINDINGS][BMX_VARIANTS];
static int binding_count;
static binding *preferred_exports[SPELLINGS];

/* Never held across a call of the loader or of a library. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static binding *add_binding(spelling spelled, const bmx_function *own) {
    const int number = binding_count++;
    binding *b = &bindings[number], *twin = &twins[number];
    b->number = number;
    b->spelling = twin->spelling = spelled;
    b->own = twin->own = functions[number];
    b->family = twin->family = usual_families[spelled];
    if (own)
        b->family.own = memcpy((void *)functions[number], (const void *)own, sizeof *functions);
    /* The widths at which nothing is cut off a value, and nothing is read past one. */
    twin->family.integer_size = twin->family.is_fortran ? 4 : 8;
    twin->is_opaque = true;
    return b;
}

/* The lock, once the default bindings exist. */
static pthread_mutex_t *bindings_lock(void) {
    on_fork(FORK_BINDINGS, &lock, NULL, NULL);
    LOCKED(&lock);
    while (binding_count < SPELLINGS)
        add_binding((spelling)binding_count, NULL);
    return &lock;
}

binding *default_binding(spelling spelled) {
    if (!bindings[spelled].ready)
        bindings_lock();
    return &bindings[spelled];
}

binding *binding_with(spelling spelled, const bmx_function *own) {
    LOCKED(bindings_lock());
    binding *b = bindings;
    while (b < bindings + binding_count &&
           (b->spelling != spelled ||
            memcmp((const void *)b->own, (const void *)own, sizeof *functions) != 0))
        b++;
    if (b == bindings + binding_count)
        b = binding_count < MAX_BINDINGS ? add_binding(spelled, own) : NULL;
    return b;
}

static void set_shortcut(shortcut *cut, const shortcut *like, bool is_quick) {
    /* Other threads may be passing through a short cut that is only renewed. */
    if (like && (cut->function != like->function || cut->is_fortran != like->is_fortran)) {
        cut->function = like->function;
        cut->is_fortran = like->is_fortran;
    }
    /* Pages that stay zero cost no memory. */
    if (like || cut->max_products) {
        __atomic_store_n(&cut->largest_side, is_quick ? like->largest_side : 0, __ATOMIC_RELEASE);
        cut->max_products = like ? like->max_products : 0;
    }
}

static void renew_inlined_cuts(spelling spelled) {
    const binding *b = exported[spelled].ready;
    for (int variant = 0; variant < BMX_VARIANTS; variant++) {
        const bool is_open = b && b->cuts[variant].largest_side;
        set_shortcut(&inlined_cuts[spelled][variant], is_open ? &b->cuts[variant] : NULL, is_open);
    }
}

void set_shortcuts(binding *b, const shortcut *cuts) {
    LOCKED(bindings_lock());
    for (int variant = 0; variant < BMX_VARIANTS; variant++)
        set_shortcut(&b->cuts[variant], cuts ? &cuts[variant] : NULL,
                     cuts && is_usual(&b->family, &usual_families[b->spelling], variant));
    if (exported[b->spelling].ready == b)
        renew_inlined_cuts(b->spelling);
}

void close_all_shortcuts(void) {
    for (binding *b = bindings; b < bindings + MAX_BINDINGS; b++)
        if (b->ready)
            set_shortcuts(b, NULL);
}

static void set_exported(spelling spelled, binding *b) {
    exported[spelled].ready = b;
    renew_inlined_cuts(spelled);
}

void renew_exported(spelling spelled, binding *preferred) {
    LOCKED(bindings_lock());
    if (!preferred_exports[spelled])
        preferred_exports[spelled] = preferred;
    if (exported[spelled].ready == &bindings[spelled])
        set_exported(spelled, NULL);
}

/* A library that calls itself by name comes back here while it is being probed. */
static _Thread_local bool is_probing;

/* Strict lets no call pass. */
bool must_leave_library_alone(void) {
    if (!is_inside_loader() || the_settings()->strict)
        return false;
    the_ledger()->was_called = true;
    return true;
}

static binding *prepare_own(binding *b) {
    pthread_mutex_lock(bindings_lock());
    bmx_family learned = b->family;
    pthread_mutex_unlock(&lock);
    if (b->ready || (learned.own && (is_probing || must_leave_library_alone())))
        return b->ready ? b->ready : &twins[b->number];
    const bool was_probing = is_probing;
    is_probing = true;
    const bool is_known = !learned.own || probe_conventions(&learned);
    is_probing = was_probing;
    LOCKED(bindings_lock());
    if (!b->ready) {
        b->family = learned;
        b->ready = is_known ? b : &twins[b->number];
    }
    return b->ready;
}

static binding *prepare_exported(spelling spelled) {
    bmx_function own[BMX_VARIANTS];
    find_exported_functions(spelled, own);
    binding *b = binding_with(spelled, own);
    if (!b || b == &bindings[spelled])
        b = preferred_exports[spelled] ? preferred_exports[spelled] : &bindings[spelled];
    binding *ready = prepare_own(b);
    LOCKED(bindings_lock());
    if (b->ready)
        set_exported(spelled, b->ready);
    return ready;
}

binding *prepare_binding(binding *b) {
    UNCANCELLABLE;
    KEEP_ERRNO;
    const uintptr_t place = ((uintptr_t)b - (uintptr_t)exported) / sizeof *b;
    return place < SPELLINGS ? prepare_exported((spelling)place) : prepare_own(b);
}
