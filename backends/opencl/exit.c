/* CLBlast releases its cached programs in a destructor. In a child of fork, that would wait for
 * ever on a lock of the driver's that one of the parent's threads held. */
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

/* If that fails, a child's exit is as it would be with CLBlast alone. */
void guard_exit_of_children(const bmx_services *services) {
    owner = getpid();
    services->rebind_imports((void *)CLBlastSgemm, guarded_release, NULL);
}
