/* Preloaded, it stands for an OpenCL driver whose lock was held at each fork. */
#include <stdio.h>
#include <unistd.h>

static pid_t parent;

__attribute__((constructor)) static void note_parent(void) {
    parent = getpid();
}

int clReleaseProgram(void *program) {
    (void)program;
    puts(getpid() == parent ? "released" : "would hang");
    return 0;
}
