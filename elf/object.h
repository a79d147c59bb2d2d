/* The program's loaded objects, read from memory. Unlike dlopen and dlsym, this takes no lock for
 * long and runs no constructor, so it is safe while objects are being loaded or at exit. */
#ifndef ELF_OBJECT_H
#define ELF_OBJECT_H

#include <link.h>
#include <stdbool.h>

typedef struct {
    const char *path; /* "" for the program */
    uintptr_t base;
    const Elf64_Phdr *segments;
    int segment_count;
    const Elf64_Dyn *dynamic;
    const Elf64_Sym *symbols;
    const char *names;
    const uint32_t *gnu_hash, *sysv_hash;
} elf_object;

/* In the order of loading. `loads` counts every object that has ever been mapped, even by a dlopen
 * that then failed. */
typedef struct {
    elf_object *of;
    int count;
    unsigned long long loads;
} object_list;

/* Free `of`. The list is empty if memory ran out. An entry, its path too, dangles once its object
 * is unloaded, which any thread may do unless the caller holds the loader's lock. */
object_list list_objects(void);
unsigned long long count_loads(void);

/* Until `visitor` gives true, which this then does too. No object is unloaded meanwhile, so the
 * visitor must not call the loader. */
typedef bool (*object_visitor)(const elf_object *object, void *context);
bool visit_objects(object_visitor visitor, void *context);

bool find_object(const void *address, elf_object *found);
bool object_holds(const elf_object *object, const void *address);

/* The function that the object itself exports under that name, or NULL. */
void *defined_in(const elf_object *object, const char *name);

/* Gives the path of a library that defines the symbol, after skipping so many. */
bool find_definer(const char *symbol, int skipped, char *path, size_t size);

/* Of the dynamic section's first entry with that tag; 0 or NULL if there is none. */
uintptr_t dynamic_value(const elf_object *object, int64_t tag);
const void *dynamic_address(const elf_object *object, int64_t tag);

static inline void *at_address(uintptr_t address) {
    return (void *)address; // NOLINT(performance-no-int-to-ptr): ELF gives addresses as integers
}

#endif
