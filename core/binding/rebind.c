/* The exported symbols serve the BLAS of the global scope. An object that would have got another
 * one has its imports pointed at thunks as it is loaded, before any of its code runs. So a tail
 * call or a stored address finds the right library too. Where libblasmux is not global, it
 * displaces nothing, and takeover.c chooses the imports. */
#include "binding/rebind.h"

#include "base/error.h"
#include "base/loader.h"
#include "base/ranks.h"
#include "binding/lapack.h"
#include "binding/scope.h"
#include "binding/takeover.h"
#include "binding/thunks.h"
#include "elf/imports.h"
#include "guest/ctypes.h"
#include "guest/handlers.h"
#include "keep/watch.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    bool is_found, is_exported;
    binding *binding; /* NULL if there are too many */
} found_binding;

typedef struct {
    scope scope;
    bool is_address; /* the slot may be a variable, and is never bound lazily */
    found_binding by_spelling[SPELLINGS];
} importer;

static atomic_bool has_hook, is_taking;

static bool is_bound_to(const importer *from, int place, const char *name, void *current) {
    const scope *s = &from->scope;
    const bool is_lazy = !from->is_address && is_unbound(&s->all->of[s->object], name, current);
    return is_lazy ? reaches(s, place, name) : current == defined_in(&s->all->of[place], name);
}

static const found_binding *binding_of(importer *from, spelling spelled) {
    found_binding *found = &from->by_spelling[spelled];
    if (!found->is_found) {
        bmx_function own[BMX_VARIANTS];
        found->is_found = true;
        found->is_exported = find_own_functions(&from->scope, spelled, own);
        found->binding = found->is_exported ? NULL : binding_with(spelled, own);
    }
    return found;
}

/* Every caller that has a LAPACK of its own gets a thunk. */
static void *choose_lapack(importer *from, const char *name, void *current) {
    scope *s = &from->scope;
    const standard_symbol *symbol = s->our_lapack < 0 ? NULL : lapack_symbol_called(name);
    void *own = symbol && is_bound_to(from, s->our_lapack, name, current)
                    ? displaced_lapack(s, name)
                    : NULL;
    if (!own)
        return NULL;
    const found_binding *found = binding_of(from, (spelling)symbol->spelling);
    binding *blas = found->is_exported ? &exported[symbol->spelling] : found->binding;
    void *thunk = blas ? lapack_thunk_for((bmx_function)own, blas, symbol->variant) : NULL;
    return thunk ? thunk : own;
}

static void *choose_function(importer *from, const char *name, void *current) {
    scope *s = &from->scope;
    const standard_symbol *symbol = symbol_among(standard_symbols, standard_symbol_count, name);
    if (strncmp(name, "openblas_", 9) == 0 || strcmp(name, "goto_set_num_threads") == 0)
        return displaced_control(s, name);
    if (!symbol) {
        void *guard = watch_import(name, current, NULL);
        return guard ? guard : choose_lapack(from, name, current);
    }
    if (!is_bound_to(from, s->ours, name, current))
        return NULL;
    if (symbol->is_extension)
        return displaced_extension(s, name);
    if (symbol->variant == NO_VARIANT) {
        void *own = defined_in(&s->all->of[s->object], name);
        return own ? own : displaced_function(s, name);
    }
    const found_binding *found = binding_of(from, (spelling)symbol->spelling);
    if (found->is_exported)
        return NULL;
    /* Without a thunk, the object bypasses us. */
    void *thunk = found->binding ? thunk_for(found->binding, symbol->variant) : NULL;
    return thunk ? thunk : displaced_function(s, name);
}

static void *choose_call(const char *name, void *current, void *from) {
    ((importer *)from)->is_address = false;
    return choose_function(from, name, current);
}

static void *choose_address(const char *name, void *current, void *from) {
    ((importer *)from)->is_address = true;
    return choose_function(from, name, current);
}

/* What is left goes to the exported symbols, which can serve one such library. */
static void tell_of_failure(const importer *from, const char *path) {
    notice("cannot rebind the BLAS calls of %s: mprotect: %s. If the program has several BLAS "
           "libraries, these calls may reach the wrong one",
           *path ? path : "the program", strerror(errno));
    for (int spelled = 0; spelled < SPELLINGS; spelled++)
        renew_exported((spelling)spelled, from->by_spelling[spelled].binding);
}

/* A library that dlopen adds to the global scope may become the exported symbols'. */
static void note_definitions(const elf_object *object) {
    for (const standard_symbol *symbol = standard_symbols;
         symbol < standard_symbols + standard_symbol_count; symbol++)
        if (BMX_ROUTINE_OF(symbol->variant) == BMX_DOT && defined_in(object, symbol->name))
            renew_exported((spelling)symbol->spelling, NULL);
}

static void displace(importer *from) {
    const elf_object *object = &from->scope.all->of[from->scope.object];
    memset(from->by_spelling, 0, sizeof from->by_spelling);
    if (!rebind_by_kind(object, choose_call, choose_address, from))
        tell_of_failure(from, object->path);
    if (from->scope.first_new > 0)
        note_definitions(object);
}

static void take_or_give_back(scope *s) {
    const elf_object *object = &s->all->of[s->object];
    if (!(is_taking ? take_imports : give_back_imports)(s))
        notice("cannot rebind the BLAS calls of %s: mprotect: %s",
               *object->path ? object->path : "the program", strerror(errno));
    rebind_imports(object, watch_import, NULL);
}

static void rebind_objects(const object_list *all, int first) {
    importer from = {.scope = open_scope(all)};
    const bool is_for_driver = is_driver_thread();
    /* Even beside the hook: a module that links us may have been opened with RTLD_GLOBAL since. */
    const bool displaces = is_global();
    from.scope.first_new = first;
    find_our_lapack(&from.scope);
    if (!is_for_driver)
        note_programs_load();
    for (int at = first; at < all->count; at++) {
        const elf_object *object = &all->of[at];
        if (at == from.scope.ours || at == from.scope.our_lapack)
            continue;
        move_scope(&from.scope, at);
        if (displaces)
            displace(&from);
        if (has_hook)
            take_or_give_back(&from.scope);
        if (is_for_driver)
            keep_from_handlers(object);
        guard_if_ctypes(object);
    }
    free(from.scope.local);
}

/* New objects are at the end of the list. If `initialised` is among them, this thread is the one
 * that is loading them, and has relocated them all. One that is seen twice does not change. */
static void rebind_new_objects(const void *initialised) {
    static _Atomic unsigned long long seen_loads;
    if (count_loads() == seen_loads)
        return;
    KEEP_ERRNO;
    note_first_cores();
    const object_list all = list_objects();
    const unsigned long long added = all.loads - seen_loads;
    const int first = added < (unsigned)all.count ? all.count - (int)added : 0;
    int at = first;
    while (at < all.count && !object_holds(&all.of[at], initialised))
        at++;
    if (at < all.count) {
        seen_loads = all.loads;
        if (has_hook || is_global())
            rebind_objects(&all, first);
    }
    free(all.of);
}

/* The C runtime's _init, in every object, calls this name if anything defines it: after relocation,
 * before constructors, and under the loader's lock. It is gprof's hook, which a program built with
 * -pg defines itself. */
BMX_API void __gmon_start__(void) {
    rebind_new_objects(__builtin_return_address(0));
}

__attribute__((constructor)) static void rebind_first_objects(void) {
    rebind_new_objects(standard_symbols);
}

static void rebind_all(void *unused) {
    const object_list all = list_objects();
    (void)unused;
    rebind_objects(&all, 0);
    free(all.of);
}

static bmx_status add_hook(const char *folder) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/load_hook.so", folder);
    void *module = dlopen(path, RTLD_NOW | RTLD_GLOBAL | RTLD_NODELETE);
    UNAVAILABLE_IF(!module, "%s", dlerror());
    has_hook = true;
    *(_Atomic load_listener *)dlsym(module, LOAD_HOOK_MARK) = rebind_new_objects;
    return BMX_OK;
}

bmx_status set_takeover(const char *folder, bool takes) {
    /* Then the loader has bound the imports to us. */
    if (!has_hook && is_global())
        return BMX_OK;
    if (!has_hook)
        TRY(add_hook(folder));
    is_taking = takes;
    with_loader_lock(rebind_all, NULL);
    return BMX_OK;
}
