/* CLBlast prints a failed compilation's log to standard output, which is the program's. */
#include "opencl/vendor.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

__attribute__((format(printf, 2, 3))) static int print(FILE *file, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const int length = vfprintf(file == stdout ? stderr : file, format, arguments);
    va_end(arguments);
    return length;
}

/* What a build with _FORTIFY_SOURCE calls. */
__attribute__((format(printf, 3, 4))) static int print_fortified(FILE *file, int level,
                                                                 const char *format, ...) {
    (void)level;
    va_list arguments;
    va_start(arguments, format);
    const int length = vfprintf(file == stdout ? stderr : file, format, arguments);
    va_end(arguments);
    return length;
}

static void *printer_for(const char *name, void *current, void *context) {
    (void)current;
    (void)context;
    if (strcmp(name, "fprintf") == 0)
        return (void *)print;
    return strcmp(name, "__fprintf_chk") == 0 ? (void *)print_fortified : NULL;
}

void divert_messages(const bmx_services *services) {
    services->rebind_imports((const void *)CLBlastClearCache, printer_for, NULL);
}
