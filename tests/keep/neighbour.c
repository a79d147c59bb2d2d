/* neighbour own|forbidden: products in a program that uses userfaultfd itself, or may not. */
#include <cblas.h>

#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <linux/userfaultfd.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { N = 1024, BYTES = 8 * N * N };

static int forbid(void) {
    struct sock_filter rules[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
                                  BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_userfaultfd, 0, 1),
                                  BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOSYS),
                                  BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
           prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, rules});
}

static int register_own(const double *a) {
    const int file = (int)syscall(SYS_userfaultfd, UFFD_USER_MODE_ONLY);
    struct uffdio_register request = {{(size_t)a, BYTES}, .mode = UFFDIO_REGISTER_MODE_MISSING};
    return ioctl(file, UFFDIO_API, &(struct uffdio_api){.api = UFFD_API}) ||
           ioctl(file, UFFDIO_REGISTER, &request);
}

int main(int argc, char **argv) {
    static double x[N] = {[N / 2] = 1}, y[N];
    double *a = mmap(NULL, BYTES, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    const int has_own = argc > 1 && strcmp(argv[1], "own") == 0;
    if (!has_own && forbid() != 0)
        return 2;
    for (int call = 0; call < 6; call++) {
        if (call == 3 && has_own && register_own(a) != 0)
            return 3;
        if (call >= 3)
            a[N * N / 2]++;
        cblas_dgemv(CblasColMajor, CblasNoTrans, N, N, 1, a, N, x, 1, 0, y, 1);
        printf("%g", y[0]);
    }
    return 0;
}
