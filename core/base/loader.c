#include "base/loader.h"

#include "base/fork.h"
#include "elf/object.h"
#include "elf/walk.h"

#include <blasmux/base.h>

#include <dlfcn.h>
#include <gnu/libc-version.h>
#include <string.h>
#include <unwind.h>

static elf_object loader, libc;

static void hold_walks(void) {
    UNCANCELLABLE;
    pause_walks();
}

__attribute__((constructor)) static void join_fork(void) {
    on_fork(FORK_WALKS, NULL, hold_walks, resume_walks);
}

static void find_both(void) {
    find_object(at_address(_r_debug.r_ldbase), &loader);
    find_object(gnu_get_libc_version(), &libc);
}

/* At load time, since the search takes a lock that a child of fork may find held. */
__attribute__((constructor)) static void need_both(void) {
    ONCE(find_both);
}

static bool lies_in(const void *address, const char *function) {
    Dl_info found;
    return dladdr(address, &found) && found.dli_sname && strcmp(found.dli_sname, function) == 0;
}

typedef struct {
    const char *caller; /* of the loader, or NULL for any */
    const void *callee;
    uintptr_t place;
    bool is_inside, is_found;
} stack_search;

/* At start-up the loader runs constructors without its lock, and no C library lies beneath it. */
static _Unwind_Reason_Code search_frame(struct _Unwind_Context *frame, void *context) {
    stack_search *s = context;
    const void *code = at_address(_Unwind_GetIP(frame));
    /* A frame that leads to itself would be read for ever. */
    const uintptr_t place = _Unwind_GetCFA(frame);
    const bool is_stuck = code == s->callee && place == s->place;
    s->is_inside |= object_holds(&loader, s->callee) && object_holds(&libc, code);
    s->is_found = s->is_inside && (!s->caller || lies_in(code, s->caller));
    s->callee = code;
    s->place = place;
    return s->is_found || is_stuck ? _URC_END_OF_STACK : _URC_NO_REASON;
}

/* The unwinder is linked statically. backtrace() would load libgcc_s, and inside dlclose might
 * keep pointers into one that is about to go. */
static bool is_loader_on_stack(const char *caller) {
    stack_search search = {.caller = caller};
    need_both();
    _Unwind_Backtrace(search_frame, &search);
    return search.is_found;
}

bool is_inside_loader(void) {
    return is_loader_on_stack(NULL);
}

bool is_inside_dlclose(void) {
    return is_loader_on_stack("dlclose");
}

/* Volatile, since dlsym is declared never to call back. */
static _Thread_local volatile struct {
    void (*work)(void *context);
    void *context;
} pending;

static void do_pending(void) {
    void (*const work)(void *) = pending.work;
    pending.work = NULL;
    if (work)
        work(pending.context);
}

/* dlsym holds the lock while it runs an indirect function's resolver. */
static void (*resolve_by_working(void))(void) {
    do_pending();
    return do_pending;
}

BMX_API void bmx_private_under_lock(void) __attribute__((ifunc("resolve_by_working")));

void with_loader_lock(void (*work)(void *context), void *context) {
    pending.work = work;
    pending.context = context;
    (void)dlsym(RTLD_DEFAULT, "bmx_private_under_lock");
    /* The name may have been another copy's of blasmux. */
    do_pending();
}
