/* Keeps drivers from taking the program's signals, as PoCL and LLVM would, and from running its
 * fork handlers. */
#ifndef GUEST_HANDLERS_H
#define GUEST_HANDLERS_H

#include "elf/object.h"

#include <signal.h>

/* Marks the calling thread, and those that it starts. */
void become_driver_thread(void);
bool is_driver_thread(void);

/* The object can no longer set a handler from such a thread. From the program's, it still can. */
void keep_from_handlers(const elf_object *object);

/* For where we hear of no object as it is loaded. */
typedef struct {
    object_list objects;
    unsigned long long programs_loads;
    struct sigaction actions[NSIG];
} saved_handlers;

/* restore_handlers must follow. */
void save_handlers(saved_handlers *saved);
/* Undoes what the objects that have been loaded since then did, and keeps them from doing more.
 * It does nothing after note_programs_load, since some of them are then no driver's. */
void restore_handlers(saved_handlers *saved);
void note_programs_load(void);

#endif
