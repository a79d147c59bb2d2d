#include "imports.h"

#include <dlfcn.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

typedef struct {
    import_choice choose;
    void *context;
    const struct link_map *map;
    const Elf64_Sym *symbols;
    const char *names;
    uintptr_t read_only_start, read_only_end; /* the pages that the loader locks once bound */
} object;

static void *at_address(uintptr_t address) {
    return (void *)address; // NOLINT(performance-no-int-to-ptr): ELF gives addresses as integers
}

static uintptr_t dynamic_entry(const struct link_map *map, int64_t tag) {
    for (const Elf64_Dyn *entry = map->l_ld; entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == tag)
            return entry->d_un.d_val;
    return 0;
}

bool names_symbol(const struct dl_phdr_info *loaded, const char *part) {
    struct link_map map = {.l_ld = NULL};
    for (int at = 0; at < loaded->dlpi_phnum; at++)
        if (loaded->dlpi_phdr[at].p_type == PT_DYNAMIC)
            map.l_ld = at_address(loaded->dlpi_addr + loaded->dlpi_phdr[at].p_vaddr);
    if (!map.l_ld)
        return false;
    /* The loader relocates the entry only where it can write it. */
    const uintptr_t names = dynamic_entry(&map, DT_STRTAB);
    return memmem(at_address(names < loaded->dlpi_addr ? loaded->dlpi_addr + names : names),
                  dynamic_entry(&map, DT_STRSZ), part, strlen(part)) != NULL;
}

static int find_read_only_pages(struct dl_phdr_info *loaded, size_t size, void *data) {
    object *library = data;
    const uintptr_t page_mask = ~((uintptr_t)getpagesize() - 1);
    (void)size;
    if (loaded->dlpi_addr != library->map->l_addr)
        return 0;
    for (int at = 0; at < loaded->dlpi_phnum; at++) {
        const Elf64_Phdr *segment = &loaded->dlpi_phdr[at];
        if (segment->p_type == PT_GNU_RELRO) {
            const uintptr_t start = loaded->dlpi_addr + segment->p_vaddr;
            library->read_only_start = start & page_mask;
            library->read_only_end = (start + segment->p_memsz) & page_mask;
        }
    }
    return 1;
}

static void rebind_table(const object *library, int64_t table_tag, int64_t size_tag) {
    const Elf64_Rela *table = at_address(dynamic_entry(library->map, table_tag));
    const size_t entries = dynamic_entry(library->map, size_tag) / sizeof *table;
    for (size_t at = 0; table && at < entries; at++) {
        const Elf64_Sym *symbol = &library->symbols[ELF64_R_SYM(table[at].r_info)];
        if (symbol == library->symbols || table[at].r_addend ||
            ELF64_ST_TYPE(symbol->st_info) == STT_OBJECT)
            continue;
        void *chosen = library->choose(library->names + symbol->st_name, library->context);
        if (chosen)
            *(void **)at_address(library->map->l_addr + table[at].r_offset) = chosen;
    }
}

void rebind_imports(void *handle, import_choice choose, void *context) {
    object library = {.choose = choose, .context = context};
    if (dlinfo(handle, RTLD_DI_LINKMAP, (void *)&library.map) != 0)
        return;
    library.symbols = at_address(dynamic_entry(library.map, DT_SYMTAB));
    library.names = at_address(dynamic_entry(library.map, DT_STRTAB));
    dl_iterate_phdr(find_read_only_pages, &library);
    void *const locked = at_address(library.read_only_start);
    const size_t locked_bytes = library.read_only_end - library.read_only_start;
    if (mprotect(locked, locked_bytes, PROT_READ | PROT_WRITE) == 0) {
        rebind_table(&library, DT_JMPREL, DT_PLTRELSZ);
        rebind_table(&library, DT_RELA, DT_RELASZ);
        mprotect(locked, locked_bytes, PROT_READ);
    }
}
