#include "run/signals.h"

#include "command.h"

#include <errno.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static sigset_t set_of(int number) {
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, number);
    return set;
}

void raise_default(int number) {
    const sigset_t set = set_of(number);
    signal(number, SIG_DFL);
    raise(number);
    sigprocmask(SIG_UNBLOCK, &set, NULL);
    sigprocmask(SIG_BLOCK, &set, NULL);
}

static bool is_pending(int number) {
    sigset_t pending;
    return sigpending(&pending) == 0 && sigismember(&pending, number);
}

/* SIGCONT and the stop signals each discard the other where it is pending, in the witness too. */
static bool is_overtaken(int number) {
    if (number == SIGCONT)
        return is_pending(SIGTSTP) || is_pending(SIGTTIN) || is_pending(SIGTTOU);
    return (number == SIGTSTP || number == SIGTTIN || number == SIGTTOU) && is_pending(SIGCONT);
}

static bool went_to_group(witness *w, const siginfo_t *got) {
    if (!witness_saw(w, got))
        return false;
    /* Ordinary signals do not queue. One that came again meanwhile may have merged with the first
     * in the witness, so it must merge here too. */
    const sigset_t same = set_of(got->si_signo);
    for (siginfo_t again;
         got->si_signo < SIGRTMIN && sigtimedwait(&same, &again, &(struct timespec){0}) > 0;)
        witness_saw(w, &again);
    return true;
}

static void pass_on(pid_t program, witness *w, const siginfo_t *got) {
    const int number = got->si_signo;
    if (number == SIGCHLD && got->si_code > 0)
        return;
    const bool is_for_group = went_to_group(w, got);
    const bool is_wake_up = number == SIGCONT && got->si_pid == w->pid;
    const pid_t group = getpgid(program);
    if (is_wake_up || is_overtaken(number) || (is_for_group && group == getpgrp()))
        return;
    if (got->si_code == SI_QUEUE)
        sigqueue(program, number, got->si_value);
    else /* A program that made a group of its own would, alone, have led the one signalled. */
        kill(is_for_group && group == program ? -group : program, number);
}

/* A shell sees a job as stopped only when its own child is. Pending signals go first, since one of
 * them may continue or end the program. */
static void stop_with_program(witness *w, int number) {
    for (int other = 1; other <= SIGRTMAX; other++)
        if (is_pending(other))
            return;
    witness_watch(w);
    if (!is_pending(SIGCONT))
        raise_default(number);
}

int relay_signals(pid_t program, witness *w, struct rusage *usage) {
    sigset_t all;
    sigfillset(&all);
    for (int stopped_by = 0;;) {
        int status;
        siginfo_t got;
        const pid_t changed = wait4(program, &status, WNOHANG | WUNTRACED | WCONTINUED, usage);
        if (changed < 0)
            refuse("lost track of the program: %s", strerror(errno));
        if (changed && (WIFEXITED(status) || WIFSIGNALED(status)))
            return status;
        if (changed)
            stopped_by = WIFSTOPPED(status) ? WSTOPSIG(status) : 0;
        if (stopped_by)
            stop_with_program(w, stopped_by);
        if (sigwaitinfo(&all, &got) > 0)
            pass_on(program, w, &got);
    }
}
