/* CLBlast releases its cached programs in a destructor. In a child of fork, that would wait for
 * ever on a lock of the driver's that one of the parent's threads held. */
#include "imports.h"
#include "opencl/vendor.h"

#include <dlfcn.h>
#include <string.h>
#include <unistd.h>

static pid_t owner;

static cl_int release_if_owner(cl_program program) {
    return getpid() == owner ? clReleaseProgram(program) : CL_SUCCESS;
}

static void *guarded_release(const char *name, void *context) {
    (void)context;
    return strcmp(name, "clReleaseProgram") == 0 ? (void *)release_if_owner : NULL;
}

void guard_exit_of_children(void) {
    void *clblast = dlopen("libclblast.so.1", RTLD_LAZY | RTLD_NOLOAD);
    if (!clblast)
        return;
    owner = getpid();
    rebind_imports(clblast, guarded_release, NULL);
    dlclose(clblast);
}
