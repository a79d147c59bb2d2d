/* A program that knows nothing of blasmux: `guest SCENE` does something that a library could
 * disturb, and then prints the state of its process. */
#ifndef GUEST_GUEST_H
#define GUEST_GUEST_H

#include <cblas.h>

#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

/* It is a descriptor of its own, so that a scene can close the standard ones. */
extern FILE *out;

#define REQUIRE(holds)                                                                             \
    do {                                                                                           \
        if (!(holds)) {                                                                            \
            fprintf(out, "%s:%d: not %s\n", __FILE__, __LINE__, #holds);                           \
            exit(EXIT_FAILURE);                                                                    \
        }                                                                                          \
    } while (0)

typedef struct {
    const char *name;
    void (*play)(void);
} scene;

/* Each ends with an empty one. */
extern const scene process_scenes[], interruption_scenes[], arithmetic_scenes[];

/* An exact product of that order, which it checks. */
void check_product(int n);
/* Enough work for "auto" to look for a device, and a product to check. */
void work(void);
void on_thread(size_t stack, void *(*run)(void *));

/* Does nothing, but is the program's own. */
static inline void handle(int number) {
    (void)number;
}

void print_state(void);

/* In stand_in.c. Its dgemm calls this first, if it is set. */
extern void (*volatile inside_dgemm)(void);

#endif
