/* A spinning thread compares the cycles that it has waited with OpenBLAS's static `thread_timeout`
 * (driver/others/blas_server.c). No function sets that once the threads run, and a short timeout
 * for good would slow the program's calls on the CPU. So we find it in the file's symbol table. */
#include "spinning.h"

#include <fcntl.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* OpenBLAS's own timeouts are powers of two, so this one is known to be ours. */
enum { BRIEF_CYCLES = 30000, MAX_LIBRARIES = 32 };

typedef struct {
    uintptr_t base;
    char *path;
    volatile unsigned *timeout; /* NULL if it has none that we know */
    unsigned usual;
} library;

typedef struct {
    const char *start;
    size_t size;
} mapped_file;

static const void *part_of(mapped_file file, uint64_t offset, uint64_t size) {
    return offset <= file.size && size <= file.size - offset ? file.start + offset : NULL;
}

static bool is_called(const Elf64_Sym *symbol, mapped_file names, const char *name) {
    const char *found = part_of(names, symbol->st_name, strlen(name) + 1);
    return found && memcmp(found, name, strlen(name) + 1) == 0;
}

/* Its address in the file, or 0. A file's local symbols follow the one that names it. */
static uint64_t timeout_among(const Elf64_Sym *symbols, size_t count, mapped_file names) {
    bool is_in_server = false;
    for (const Elf64_Sym *symbol = symbols; symbol < symbols + count; symbol++) {
        const int type = ELF64_ST_TYPE(symbol->st_info);
        if (type == STT_FILE)
            is_in_server = is_called(symbol, names, "blas_server.c");
        else if (is_in_server && type == STT_OBJECT && symbol->st_size == sizeof(unsigned) &&
                 is_called(symbol, names, "thread_timeout"))
            return symbol->st_value;
    }
    return 0;
}

/* An upgrade may have replaced the file since it was loaded. The notes hold the build's id. */
static bool is_file_of(mapped_file file, const struct dl_phdr_info *object) {
    const Elf64_Ehdr *header = part_of(file, 0, sizeof *header);
    const size_t size = object->dlpi_phnum * sizeof *object->dlpi_phdr;
    const void *segments = header ? part_of(file, header->e_phoff, size) : NULL;
    if (!segments || memcmp(segments, object->dlpi_phdr, size) != 0)
        return false;
    for (const Elf64_Phdr *s = object->dlpi_phdr; s < object->dlpi_phdr + object->dlpi_phnum; s++) {
        const void *stored = part_of(file, s->p_offset, s->p_filesz);
        // NOLINTNEXTLINE(performance-no-int-to-ptr): ELF gives addresses as integers
        const void *loaded = (const void *)(object->dlpi_addr + s->p_vaddr);
        if (s->p_type == PT_NOTE && (!stored || memcmp(stored, loaded, s->p_filesz) != 0))
            return false;
    }
    return true;
}

/* A timeout that nothing can change would lie among the constants. */
static uint64_t timeout_in(mapped_file file) {
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)file.start;
    const size_t count = header->e_shnum;
    const Elf64_Shdr *sections = part_of(file, header->e_shoff, count * sizeof *sections);
    uint64_t address = 0;
    for (size_t at = 0; sections && at < count; at++) {
        const Elf64_Shdr *table = &sections[at];
        if (table->sh_type != SHT_SYMTAB || table->sh_link >= count)
            continue;
        const Elf64_Shdr *names = &sections[table->sh_link];
        const Elf64_Sym *symbols = part_of(file, table->sh_offset, table->sh_size);
        const char *text = part_of(file, names->sh_offset, names->sh_size);
        if (symbols && text)
            address = timeout_among(symbols, table->sh_size / sizeof *symbols,
                                    (mapped_file){text, names->sh_size});
    }
    for (size_t at = 0; address && at < count; at++)
        if (sections[at].sh_flags & SHF_WRITE &&
            address - sections[at].sh_addr < sections[at].sh_size)
            return address;
    return 0;
}

static volatile unsigned *find_timeout(const struct dl_phdr_info *object) {
    const int descriptor = open(object->dlpi_name, O_RDONLY | O_CLOEXEC);
    struct stat status;
    void *start = descriptor >= 0 && fstat(descriptor, &status) == 0
                      ? mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0)
                      : MAP_FAILED;
    if (descriptor >= 0)
        close(descriptor);
    if (start == MAP_FAILED)
        return NULL;
    const mapped_file file = {start, (size_t)status.st_size};
    const uint64_t address = is_file_of(file, object) ? timeout_in(file) : 0;
    munmap(start, file.size);
    // NOLINTNEXTLINE(performance-no-int-to-ptr): ELF gives addresses as integers
    return address ? (volatile unsigned *)(object->dlpi_addr + address) : NULL;
}

static library *library_of(const struct dl_phdr_info *object) {
    static library known[MAX_LIBRARIES];
    library *found = known;
    for (; found < known + MAX_LIBRARIES && found->path; found++)
        if (found->base == object->dlpi_addr && strcmp(found->path, object->dlpi_name) == 0)
            return found;
    if (found == known + MAX_LIBRARIES)
        return NULL;
    *found = (library){object->dlpi_addr, strdup(object->dlpi_name), find_timeout(object), 0};
    return found;
}

/* No object is unloaded meanwhile. */
static int set_timeout(struct dl_phdr_info *object, size_t size, void *stops) {
    (void)size;
    const char *name = basename(object->dlpi_name);
    library *blas = strstr(name, "blas") || strstr(name, "lapack") ? library_of(object) : NULL;
    const unsigned now = blas && blas->timeout ? *blas->timeout : 0;
    if (*(bool *)stops && now > BRIEF_CYCLES && (now & (now - 1)) == 0) {
        blas->usual = now;
        *blas->timeout = BRIEF_CYCLES;
    } else if (!*(bool *)stops && now == BRIEF_CYCLES && blas->usual) {
        *blas->timeout = blas->usual;
    }
    return 0;
}

void stop_openblas_spinning(bool stops) {
    dl_iterate_phdr(set_timeout, &stops);
}
