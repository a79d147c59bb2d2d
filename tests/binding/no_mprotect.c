/* Preloaded, it stands for a system that seals what the loader has made read-only. */
#include <errno.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

int mprotect(void *address, size_t bytes, int protection) {
    if (!(protection & PROT_WRITE))
        return (int)syscall(SYS_mprotect, address, bytes, protection);
    errno = EPERM;
    return -1;
}
