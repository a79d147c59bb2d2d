/* The names that a loaded library takes from others, and changing what they stand for. */
#ifndef BACKENDS_IMPORTS_H
#define BACKENDS_IMPORTS_H

#include <link.h>
#include <stdbool.h>

/* Whether a loaded object has a symbol with that in its name. */
bool names_symbol(const struct dl_phdr_info *loaded, const char *part);

/* The function that the library should call by that name, or NULL for the loader's choice. */
typedef void *(*import_choice)(const char *name, void *context);

/* `handle` is from dlopen. */
void rebind_imports(void *handle, import_choice choose, void *context);

#endif
