#include "standard/xerbla.h"

#include "base/loader.h"
#include "elf/object.h"
#include "routine/routine.h"
#include "standard/standard.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { FORTRAN_NAME_LENGTH = 6, LONGEST_NAME = 32 };

/* While a handler runs for an error of ours: what it is, for the default handlers to tell. */
static _Thread_local struct {
    const bmx_args *args;
    int position;
    const char *cblas_name;
} pending;

/* In the caller's list of arguments, from 1. */
static int pending_position(bool is_cblas) {
    const routine_row *row = &routine_table[pending.args->routine];
    return pending.position == 0
               ? 1
               : pending.position - row->lacks_trans + (is_cblas || row->takes_order);
}

static void call_xerbla(void) {
    char name[LONGEST_NAME];
    const int length = snprintf(name, sizeof name, "%-*s", FORTRAN_NAME_LENGTH,
                                routine_name(pending.args->routine, pending.args->type));
    for (char *letter = name; *letter; letter++)
        *letter = upper_case(*letter);
    xerbla_(name, &(int){pending_position(false)}, (size_t)length);
}

void report_invalid(const bmx_args *args, int position, bool is_fortran) {
    char name[LONGEST_NAME];
    snprintf(name, sizeof name, "cblas_%s", routine_name(args->routine, args->type));
    pending.args = args;
    pending.position = position;
    pending.cblas_name = is_fortran ? NULL : name;
    if (!is_fortran) {
        /* Netlib's handlers renumber row-major arguments if it is set. Ours are right already. */
        RowMajorStrg = 0;
        cblas_xerbla(pending_position(true), name, "");
    } else {
        call_xerbla();
    }
    pending.args = NULL;
}

static void tell_pending(void) {
    const bmx_args *args = pending.args;
    const routine_row *row = &routine_table[args->routine];
    const argument which = pending.position ? row->args[pending.position - 1] : ARG_END;
    char value[LONGEST_NAME] = "";
    if (pending.cblas_name || (which != ARG_END && argument_table[which].kind != FLAG_ARGUMENT))
        snprintf(value, sizeof value, " = %ld", argument_value(args, which));
    notice("on entry to %s, parameter number %d (%s%s) had an illegal value",
           pending.cblas_name ? pending.cblas_name : routine_name(args->routine, args->type),
           pending_position(pending.cblas_name != NULL), argument_name(row, which), value);
}

/* Preloading puts our handler before those in shared libraries, such as R's and NumPy's. A BLAS's
 * or a LAPACK's is only another default. */
static bool has_displaced_handler(const elf_object *object, void *handler) {
    return *object->path && !defined_in(object, "lsame_") &&
           (*(void **)handler = defined_in(object, "xerbla_"));
}

static void find_displaced_handler(void *handler) {
    visit_objects(has_displaced_handler, handler);
}

void bmx_private_xerbla(const char *routine, const int *position, size_t length) {
    __typeof__(xerbla_) *displaced = NULL;
    with_loader_lock(find_displaced_handler, (void *)&displaced);
    if (displaced) {
        /* It may never return. */
        pending.args = NULL;
        displaced(routine, position, length);
        return;
    }
    if (pending.args) {
        tell_pending();
        return;
    }
    /* C callers often pass no length. */
    int shown = 0;
    while ((size_t)shown < length && shown < LONGEST_NAME && routine[shown] > ' ')
        shown++;
    notice("on entry to %.*s, parameter number %d had an illegal value", shown, routine, *position);
}

void bmx_private_cblas_xerbla(int position, const char *routine, const char *format,
                              va_list arguments) {
    /* As in the reference library, a program that replaces only xerbla_ hears of CBLAS's errors. */
    if (pending.args && pending.position > 0) {
        call_xerbla();
    } else if (pending.args) {
        tell_pending();
    } else {
        notice("on entry to %s, parameter number %d had an illegal value", routine, position);
        char text[MESSAGE_SIZE];
        vsnprintf(text, sizeof text, format, arguments);
        if (is_standard_stream(STDERR_FILENO))
            write_without_signals(STDERR_FILENO, text, strlen(text));
    }
}
