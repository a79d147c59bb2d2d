/* All that is the process's own. */
#include "guest.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <fenv.h>
#include <sched.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static void print_signals(void) {
    sigset_t mask;
    stack_t stack;
    pthread_sigmask(SIG_BLOCK, NULL, &mask);
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action = {.sa_handler = SIG_DFL};
        Dl_info owner = {.dli_fname = "?"};
        sigaction(number, NULL, &action);
        dladdr((void *)action.sa_handler, &owner);
        if (action.sa_handler != SIG_DFL)
            fprintf(out, "signal %d goes to %s, with flags %x\n", number,
                    action.sa_handler == SIG_IGN ? "nobody" : owner.dli_fname, action.sa_flags);
        if (sigismember(&mask, number) == 1)
            fprintf(out, "signal %d is blocked\n", number);
    }
    sigaltstack(NULL, &stack);
    fprintf(out, "signal stack of %zu bytes\n", stack.ss_size);
}

/* Any other descriptor must close on exec, and be none of the standard ones. */
static void print_descriptors(void) {
    for (int file = 0; file < 1024; file++) {
        const int flags = fcntl(file, F_GETFD);
        if (flags == 0 || (flags > 0 && file <= STDERR_FILENO))
            fprintf(out, "descriptor %d is open\n", file);
    }
}

void print_state(void) {
    char folder[4096];
    cpu_set_t cores;
    int cancellation;
    fprintf(out, "rounding %x, traps %x, flags %x\n", fegetround(), fegetexcept(),
            fetestexcept(FE_ALL_EXCEPT & ~FE_INEXACT));
    print_signals();
    print_descriptors();
    for (int resource = 0; resource < RLIM_NLIMITS; resource++) {
        struct rlimit limit;
        getrlimit((unsigned)resource, &limit);
        fprintf(out, "%ld/%ld ", (long)limit.rlim_cur, (long)limit.rlim_max);
    }
    sched_getaffinity(0, sizeof cores, &cores);
    pthread_setcancelstate(PTHREAD_CANCEL_ENABLE, &cancellation);
    fprintf(out, "\nin %s, umask %o, %d cores, cancellation %d\n", getcwd(folder, sizeof folder),
            umask(022), CPU_COUNT(&cores), cancellation);
}
