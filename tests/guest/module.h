/* Between loading.c and the module that it opens. */
#ifndef TESTS_GUEST_MODULE_H
#define TESTS_GUEST_MODULE_H

typedef struct {
    /* These four print their results. */
    void (*multiply)(void), (*solve)(void), (*use_variable)(void), (*pass_bad_argument)(void);
    void (*change_variable)(void), (*set_handler)(void), (*use_fortran)(void);
} module;

typedef void (*module_event)(const module *self);

/* The program's. Each may be NULL. */
extern module_event on_relocation, on_load, on_unload;

#endif
