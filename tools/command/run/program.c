/* Starting the program in the state in which we were started, and ending as it did. */
#include "run/run.h"

#include "base/numbers.h"
#include "run/signals.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127, EXIT_SIGNAL_BASE = 128 };

/* What we change in ourselves, and the program must get as it was. */
typedef struct {
    sigset_t mask;
    struct sigaction on_child;
} signal_state;

static signal_state take_over_signals(void) {
    signal_state before;
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before.mask);
    /* While SIGCHLD is ignored, the kernel keeps no exit status. */
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &before.on_child);
    return before;
}

/* Waits for a byte from the parent, and sends back the error if there is no exec. */
static _Noreturn void become_program(char **words, const signal_state *before, int parent) {
    char go;
    /* SIGKILL cannot be passed on. */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (recv(parent, &go, 1, 0) == 1) {
        sigaction(SIGCHLD, &before->on_child, NULL);
        sigprocmask(SIG_SETMASK, &before->mask, NULL);
        /* Unlike posix_spawnp, it gives a script without a #! line to the shell. */
        execvp(words[0], words);
        send(parent, &(int){errno}, sizeof(int), MSG_NOSIGNAL);
    }
    _exit(EXIT_CANNOT_RUN);
}

static _Noreturn void give_up_on(char **words, int error) {
    const bool was_value = words[1] && strcmp(words[1], "--") == 0;
    fprintf(stderr, "blasmux run: cannot run %s: %s%s\n", words[0], strerror(error),
            was_value ? ". --profile and --verify take a value only after =" : "");
    exit(error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN);
}

/* When the program closes a pipe, the other end must see it, so we keep only stderr. Our own
 * descriptors are those that close on exec. */
static void close_inherited(void) {
    DIR *folder = opendir("/proc/self/fd");
    if (!folder)
        return;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        const int file = (int)strtol(entry->d_name, NULL, 10);
        if (*entry->d_name != '.' && file != STDERR_FILENO && fcntl(file, F_GETFD) == 0)
            close(file);
    }
    closedir(folder);
}

outcome run_to_end(char **words) {
    const signal_state before = take_over_signals();
    int ends[2], error;
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        give_up_on(words, errno);
    const pid_t program = fork();
    if (program < 0)
        give_up_on(words, errno);
    if (program == 0) {
        close(ends[0]);
        become_program(words, &before, ends[1]);
    }
    close(ends[1]);
    /* After the fork and before the exec, so that no signal to the group is lost or doubled. */
    witness w = start_witness(program, words);
    close_inherited();

    const double start = seconds_now();
    struct rusage usage;
    send(ends[0], "", 1, 0);
    const int status = relay_signals(program, &w, &usage);
    const outcome ended = {status, seconds_now() - start,
                           (double)usage.ru_utime.tv_sec + 1e-6 * (double)usage.ru_utime.tv_usec};
    end_witness(&w);
    if (recv(ends[0], &error, sizeof error, MSG_DONTWAIT) == sizeof error)
        give_up_on(words, error);
    close(ends[0]);
    return ended;
}

int pass_on_status(int status) {
    if (!WIFSIGNALED(status))
        return WEXITSTATUS(status);
    /* A shell ends its loop or script on Ctrl-C only if its child died of the signal. */
    if (WTERMSIG(status) == SIGINT)
        raise_default(SIGINT);
    return EXIT_SIGNAL_BASE + WTERMSIG(status);
}
