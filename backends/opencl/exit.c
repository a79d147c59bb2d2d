/* CLBlast releases its cached programs in a destructor. In a child of fork, that would wait for
 * ever on a lock of the driver's that one of the parent's threads held. */
#include "elf/imports.h"
#include "opencl/vendor.h"

#include <string.h>
#include <unistd.h>

static pid_t owner;

static cl_int release_if_owner(cl_program program) {
    return getpid() == owner ? clReleaseProgram(program) : CL_SUCCESS;
}

static void *guarded_release(const char *name, void *current, void *context) {
    (void)current;
    (void)context;
    return strcmp(name, "clReleaseProgram") == 0 ? (void *)release_if_owner : NULL;
}

void guard_exit_of_children(void) {
    elf_object clblast;
    owner = getpid();
    if (find_object((void *)CLBlastSgemm, &clblast))
        rebind_imports(&clblast, guarded_release, NULL);
}
