/* Stands for a driver that miscompiles a kernel of CLBlast's: from the kernel that WRONG_KERNEL
 * names to the end of its program, one thread doubles alpha and beta. */
#include "standin.h"

#include <stdio.h>

static const char fault[] =
    "\n#undef GetRealArg\n"
    "#define GetRealArg(x) (get_global_id(0) == 0 && get_global_id(1) == 0 ? (x) + (x) : (x))\n";

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char **texts,
                                     const size_t *lengths, cl_int *code) {
    const char *kernel = getenv("WRONG_KERNEL");
    char heading[64], *altered;
    snprintf(heading, sizeof heading, "void %s(", kernel ? kernel : "");
    const char *start = count == 1 ? strstr(texts[0], heading) : NULL;
    if (!start ||
        asprintf(&altered, "%.*s%s%s", (int)(start - texts[0]), texts[0], fault, start) < 0)
        return REAL(clCreateProgramWithSource)(context, count, texts, lengths, code);
    cl_program program =
        REAL(clCreateProgramWithSource)(context, 1, (const char **)&altered, NULL, code);
    free(altered);
    return program;
}
