#include "base/loader.h"

#include "base/fork.h"
#include "elf/walk.h"

#include <blasmux/base.h>

#include <dlfcn.h>
#include <sys/syscall.h>
#include <unistd.h>

static void hold_walks(void) {
    UNCANCELLABLE;
    pause_walks();
}

__attribute__((constructor)) static void join_fork(void) {
    on_fork(FORK_WALKS, NULL, hold_walks, resume_walks);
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
__attribute__((used)) static void (*resolve_by_working(void))(void) {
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

static const pthread_mutex_t *loader_lock;

static bool is_held_here(const pthread_mutex_t *lock) {
    const int owner = __atomic_load_n(&lock->__data.__owner, __ATOMIC_RELAXED);
    return owner != 0 && owner == syscall(SYS_gettid);
}

/* The layout of the loader's state is private, but the lock is the first one in it that we hold. */
static void find_held_lock(void *unused) {
    const char *state = dlsym(RTLD_DEFAULT, "_rtld_global");
    const Elf64_Sym *symbol = NULL;
    (void)unused;
    if (!state || !dladdr1(state, &(Dl_info){0}, (void **)&symbol, RTLD_DL_SYMENT) || !symbol)
        return;
    for (size_t at = 0; !loader_lock && at + sizeof *loader_lock <= symbol->st_size;
         at += _Alignof(pthread_mutex_t)) {
        const pthread_mutex_t *lock = (const void *)(state + at);
        if (lock->__data.__kind == PTHREAD_MUTEX_RECURSIVE && is_held_here(lock))
            loader_lock = lock;
    }
}

static void find_lock(void) {
    with_loader_lock(find_held_lock, NULL);
}

/* At load time, since a later search would wait for other threads' constructors. */
__attribute__((constructor)) static void need_lock(void) {
    ONCE(find_lock);
}

/* Walking the stack would tell too, but crashes on a coroutine's, such as a greenlet's. */
bool is_inside_loader(void) {
    need_lock();
    return loader_lock && is_held_here(loader_lock);
}
