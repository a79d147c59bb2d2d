#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static _Thread_local char message[MESSAGE_SIZE];

bmx_status set_error(bmx_status status, const char *format, ...) {
    char text[MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    memcpy(message, text, strlen(text) + 1);
    return status;
}

const char *type_name(bmx_type type) {
    static const char *const names[] = {"no type", "BMX_F32", "BMX_F64", "BMX_CF32", "BMX_CF64",
                                        "BMX_I32", "BMX_I64", "BMX_F16", "BMX_BF16"};
    return names[type >= 0 && type <= BMX_BF16 ? type : 0];
}

bmx_status blame(const char *function, bmx_status status) {
    return status == BMX_OK ? status : fail(status, "%s: %s", function, message);
}

void notice(const char *format, ...) {
    char text[2 * MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    fprintf(stderr, "blasmux: %s\n", text);
}

const char *bmx_error(void) {
    return message;
}

const char *bmx_version(void) {
    return BMX_VERSION;
}
