/* Scenes about signals, stacks, limits and descriptors. */
#include "guest.h"

#include <errno.h>
#include <fcntl.h>
#include <fenv.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static volatile sig_atomic_t caught;

static void count_signal(int number) {
    (void)number;
    caught++;
}

static void keep_handlers(void) {
    static char room[1 << 14];
    sigaltstack(&(stack_t){.ss_sp = room, .ss_size = sizeof room}, NULL);
    signal(SIGUSR1, count_signal);
    signal(SIGINT, handle);
    signal(SIGSEGV, handle);
    signal(SIGHUP, SIG_IGN);
    work();
    raise(SIGUSR1);
    errno = EDOM;
    check_product(200);
    fprintf(out, "caught %d, errno %d\n", (int)caught, errno);
}

static _Atomic bool has_worked;

static void *watch_handlers(void *unused) {
    for (struct sigaction action; !has_worked; usleep(100))
        REQUIRE(sigaction(SIGFPE, NULL, &action) == 0 && action.sa_handler == SIG_DFL &&
                sigaction(SIGUSR1, NULL, &action) == 0 && action.sa_handler == SIG_DFL);
    return unused;
}

static void keep_handlers_throughout(void) {
    pthread_t watcher;
    REQUIRE(pthread_create(&watcher, NULL, watch_handlers, NULL) == 0);
    work();
    has_worked = true;
    pthread_join(watcher, NULL);
}

/* A thread that did not block it would take it, and end the process. */
static void wait_for_signal(void) {
    sigset_t set;
    int number;
    work();
    sigemptyset(&set);
    sigaddset(&set, SIGUSR2);
    pthread_sigmask(SIG_BLOCK, &set, NULL);
    kill(getpid(), SIGUSR2);
    usleep(20000);
    REQUIRE(sigwait(&set, &number) == 0);
}

static void ignore_children(void) {
    signal(SIGCHLD, SIG_IGN);
    work();
}

static void die_of_arithmetic(void) {
    work();
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    raise(SIGFPE);
}

static void *work_here(void *unused) {
    work();
    return unused;
}

static void use_small_stack(void) {
    on_thread(128 << 10, work_here);
}

/* OpenBLAS's thread-local variables take 60 KiB of it. */
static void use_tiny_stack(void) {
    on_thread(96 << 10, work_here);
}

/* Root has no such limit. The build's files must be readable by all. */
static void limit_processes(void) {
    enum { SOME_USER = 64123 };
    REQUIRE(geteuid() != 0 || setuid(SOME_USER) == 0);
    REQUIRE(setrlimit(RLIMIT_NPROC, &(struct rlimit){2, 2}) == 0);
    work();
}

static void limit_memory(void) {
    const rlim_t bytes = (rlim_t)(getenv("GUEST_MULTIPLIES_ZEROS") ? 1024 + 400 : 400) << 20;
    REQUIRE(setrlimit(RLIMIT_AS, &(struct rlimit){bytes, bytes}) == 0);
    work();
}

/* No plugin can then be loaded, as after chroot. */
static void work_without_files(void) {
    struct rlimit usual;
    REQUIRE(getrlimit(RLIMIT_NOFILE, &usual) == 0);
    REQUIRE(setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, usual.rlim_max}) == 0);
    work();
    work();
    REQUIRE(setrlimit(RLIMIT_NOFILE, &usual) == 0);
}

static void lose_files_later(void) {
    check_product(8);
    work_without_files();
}

static void close_standard_streams(void) {
    close_range(0, STDERR_FILENO, 0);
    work();
    REQUIRE(open("/dev/null", O_RDONLY) == 0);
}

/* As a daemon does. Its files then take every number that a library had. */
static void reuse_all_descriptors(void) {
    enum { FILES = 600 };
    const unsigned own = (unsigned)fileno(out);
    struct stat status;
    work();
    close_range(STDERR_FILENO + 1, own - 1, 0);
    close_range(own + 1, ~0U, 0);
    const int file = open("own file", O_WRONLY | O_CREAT | O_TRUNC, 0600);
    for (int copies = 0; copies < FILES; copies++)
        REQUIRE(fcntl(file, F_DUPFD, 0) > 0);
    work();
    REQUIRE(fstat(file, &status) == 0 && status.st_size == 0);
}

static void *keep_handlers_here(void *unused) {
    keep_handlers_throughout();
    return unused;
}

/* For a driver with an empty cache, which is too slow to be asked for each scene. */
static void do_all_at_once(void) {
    signal(SIGCHLD, SIG_IGN);
    feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
    close_range(0, STDERR_FILENO, 0);
    on_thread(128 << 10, keep_handlers_here);
}

static void change_folder(void) {
    REQUIRE(chdir("/") == 0);
    umask(077);
    work();
}

/* As in a greenlet, the stack leads nowhere beyond this frame. */
static void lost_caller(void) {
    void *volatile *way_back = (void **)__builtin_frame_address(0) + 1, *caller = *way_back;
    *way_back = (void *)8;
    work();
    *way_back = caller;
}

const scene process_scenes[] = {{"plain", work},
                                {"handlers", keep_handlers},
                                {"handlers throughout", keep_handlers_throughout},
                                {"sigwait", wait_for_signal},
                                {"ignored children", ignore_children},
                                {"fatal signal", die_of_arithmetic},
                                {"small stack", use_small_stack},
                                {"lost caller", lost_caller},
                                {"tiny stack", use_tiny_stack},
                                {"process limit", limit_processes},
                                {"memory limit", limit_memory},
                                {"no files", work_without_files},
                                {"no files later", lose_files_later},
                                {"closed streams", close_standard_streams},
                                {"reused descriptors", reuse_all_descriptors},
                                {"folder", change_folder},
                                {"all at once", do_all_at_once},
                                {NULL, NULL}};
