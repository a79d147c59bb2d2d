#include "binding/scope.h"

#include "binding/lapack.h"
#include "binding/rebind.h"

#include <blasmux/base.h>

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* A failed search must not show in the program's dlerror. */
static void *look_up(void *handle, const char *name) {
    void *found = dlsym(handle, name);
    if (!found)
        dlerror();
    return found;
}

static bool find_global(const char *name, elf_object *owner) {
    const void *found = look_up(_r_debug.r_map, name);
    return found && find_object(found, owner);
}

bool is_global(void) {
    elf_object owner;
    return find_global("bmx_version", &owner) && object_holds(&owner, standard_symbols);
}

bool hears_of_loads(void) {
    elf_object owner;
    return find_global("__gmon_start__", &owner) &&
           (object_holds(&owner, standard_symbols) || defined_in(&owner, LOAD_HOOK_MARK));
}

static bool is_dropin(const elf_object *object) {
    return defined_in(object, "bmx_private_dropin");
}

bool is_part_of_blasmux(const elf_object *object) {
    return defined_in(object, "bmx_version") || defined_in(object, LAPACK_LIBRARY_MARK) ||
           is_dropin(object);
}

bool is_unbound(const elf_object *object, const char *name, const void *current) {
    return object_holds(object, current) && current != defined_in(object, name);
}

static bool is_called(const elf_object *object, const char *name) {
    const uintptr_t soname = dynamic_value(object, DT_SONAME);
    return strcmp(basename(object->path), basename(name)) == 0 ||
           (soname && strcmp(object->names + soname, name) == 0);
}

/* As conda's libblas.so.3 is for OpenBLAS. The loader takes the two names for one object. */
static bool is_linked_as(const elf_object *object, const char *name) {
    char path[PATH_MAX];
    struct stat own, link;
    snprintf(path, sizeof path, "%.*s%s", (int)(basename(object->path) - object->path),
             object->path, basename(name));
    return stat(path, &link) == 0 && stat(object->path, &own) == 0 && link.st_dev == own.st_dev &&
           link.st_ino == own.st_ino;
}

static int place_of(const object_list *all, const char *needed) {
    for (int at = 0; at < all->count; at++)
        if (is_called(&all->of[at], needed))
            return at;
    for (int at = 0; at < all->count; at++)
        if (is_linked_as(&all->of[at], needed))
            return at;
    return -1;
}

/* Moves *entry on, from the start of the dynamic section. NULL after the last. */
static const char *next_needed(const elf_object *object, const Elf64_Dyn **entry) {
    while (*entry && (*entry)->d_tag != DT_NULL)
        if ((*entry)++->d_tag == DT_NEEDED)
            return object->names + (*entry)[-1].d_un.d_val;
    return NULL;
}

static bool needs(const elf_object *object, const elf_object *other) {
    const Elf64_Dyn *entry = object->dynamic;
    for (const char *name; (name = next_needed(object, &entry));)
        if (is_called(other, name))
            return true;
    return false;
}

/* An object is loaded after the one that first needed it. */
static int root_of(const object_list *all, int object) {
    for (int at = 0; at < object; at++)
        if (needs(&all->of[at], &all->of[object]))
            return root_of(all, at);
    return object;
}

static void add_local(scope *s, int object) {
    int at = 0;
    while (at < s->local_count && s->local[at] != object)
        at++;
    if (object >= 0 && at == s->local_count)
        s->local[s->local_count++] = object;
}

static void need_local_scope(scope *s) {
    if (s->local_count > 0 || !s->local)
        return;
    add_local(s, root_of(s->all, s->object));
    for (int at = 0; at < s->local_count; at++) {
        const elf_object *object = &s->all->of[s->local[at]];
        const Elf64_Dyn *entry = object->dynamic;
        for (const char *name; (name = next_needed(object, &entry));)
            add_local(s, place_of(s->all, name));
    }
}

scope open_scope(const object_list *all) {
    scope s = {all, .our_lapack = -1, .local = calloc((size_t)all->count + 1, sizeof *s.local)};
    while (s.ours < all->count && !object_holds(&all->of[s.ours], standard_symbols))
        s.ours++;
    return s;
}

void find_our_lapack(scope *s) {
    for (int at = 0; at < s->all->count && s->our_lapack < 0; at++)
        if (defined_in(&s->all->of[at], LAPACK_LIBRARY_MARK))
            s->our_lapack = at;
}

void move_scope(scope *s, int object) {
    s->object = object;
    s->local_count = 0;
}

bool reaches(const scope *s, int place, const char *name) {
    for (int at = 0; at < place; at++)
        if (defined_in(&s->all->of[at], name))
            return false;
    return true;
}

static void *local_function(scope *s, const char *name) {
    need_local_scope(s);
    for (int at = 0; at < s->local_count; at++) {
        const bool is_ours = s->local[at] == s->ours || s->local[at] == s->our_lapack;
        void *found = is_ours ? NULL : defined_in(&s->all->of[s->local[at]], name);
        if (found)
            return found;
    }
    return NULL;
}

/* The drop-in's functions only lead back to ours. */
static void *unless_dropin(void *function, elf_object *last_owner) {
    if (!function || (!object_holds(last_owner, function) && !find_object(function, last_owner)))
        return function;
    return is_dropin(last_owner) ? NULL : function;
}

void *displaced_function(scope *s, const char *name) {
    void *global = look_up(RTLD_NEXT, name);
    return unless_dropin(global ? global : local_function(s, name), &(elf_object){0});
}

void *displaced_lapack(scope *s, const char *name) {
    __typeof__(bmx_private_next_lapack) *next =
        defined_in(&s->all->of[s->our_lapack], LAPACK_LIBRARY_MARK);
    void *global = next(name);
    for (const elf_object *o = s->all->of; global && o < s->all->of + s->first_new; o++)
        if (object_holds(o, global))
            (void)dlopen(o->path, RTLD_LAZY | RTLD_NOLOAD);
    return global ? global : local_function(s, name);
}

/* Such a caller was built against our headers, whatever else it finds. */
static bool links_blasmux(const scope *s, int object) {
    return needs(&s->all->of[object], &s->all->of[s->ours]);
}

void *displaced_extension(scope *s, const char *name) {
    void *function = displaced_function(s, name);
    elf_object owner;
    const bool is_replaced = function && links_blasmux(s, s->object) &&
                             find_object(function, &owner) && defined_in(&owner, "dgemm_");
    return is_replaced ? NULL : function;
}

void *displaced_control(const scope *s, const char *name) {
    for (int at = 0; at < s->object; at++)
        if (defined_in(&s->all->of[at], name) && links_blasmux(s, at))
            return defined_in(&s->all->of[s->object], name);
    return NULL;
}

void *function_in_scope(scope *s, const char *name) {
    if (links_blasmux(s, s->object))
        return NULL;
    void *global = look_up(_r_debug.r_map, name);
    return global ? global : local_function(s, name);
}

bool find_own_functions(scope *s, spelling spelled, bmx_function own[BMX_VARIANTS]) {
    const bool is_program = s->object == 0, is_linked = links_blasmux(s, s->object);
    bool has_global = false, has_local = false, has_own = false;
    elf_object owner = {0};
    memset((void *)own, 0, (size_t)BMX_VARIANTS * sizeof *own);
    for (const standard_symbol *symbol = standard_symbols;
         !is_linked && symbol < standard_symbols + standard_symbol_count; symbol++) {
        if (symbol->spelling != (int)spelled || symbol->variant == NO_VARIANT ||
            !reaches(s, s->ours, symbol->name))
            continue;
        void *global = look_up(RTLD_NEXT, symbol->name);
        void *local = global || is_program ? NULL : local_function(s, symbol->name);
        own[symbol->variant] = (bmx_function)unless_dropin(global ? global : local, &owner);
        has_global |= global != NULL;
        has_local |= local != NULL;
        has_own |= own[symbol->variant] != NULL;
    }
    return links_blasmux(s, 0) ? !has_own : is_program || (has_global && !has_local);
}

/* Only the objects before ours are read, which stay loaded while other threads unload theirs. */
void find_exported_functions(spelling spelled, bmx_function own[BMX_VARIANTS]) {
    const object_list all = is_global() ? list_objects() : (object_list){0};
    scope s = open_scope(&all);
    memset((void *)own, 0, (size_t)BMX_VARIANTS * sizeof *own);
    if (s.ours < all.count)
        find_own_functions(&s, spelled, own);
    free(s.local);
    free(all.of);
}
