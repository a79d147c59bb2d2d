#include "opencl/parameters.h"

#include "opencl/hash.h"
#include "opencl/retrieve.h"

#include <link.h>
#include <stdlib.h>
#include <string.h>

enum { XGEMM_PARAMETERS = 16 };

static const char *const xgemm_names[XGEMM_PARAMETERS] = {
    "GEMMK", "KREG", "KWG", "KWI", "SA",    "SB",    "STRM",  "STRN",
    "MWG",   "NWG",  "VWM", "VWN", "MDIMA", "MDIMC", "NDIMB", "NDIMC"};

static CLBlastPrecision precision_of(bmx_type type) {
    if (is_complex(type))
        return is_double(type) ? CLBlastPrecisionComplexDouble : CLBlastPrecisionComplexSingle;
    return is_double(type) ? CLBlastPrecisionDouble : CLBlastPrecisionSingle;
}

static void add_parameter(const char *name, size_t value, void *context) {
    parameter_set *set = context;
    /* A sum, since they come in any order. */
    set->hash += hash_number(hash_text(EMPTY_HASH, name), value);
    /* GEMMK=1 holds C transposed. The rank updates then skip the wrong triangle's tiles, and before
     * CLBlast 1.6.3 gemm is wrong too unless MWG equals NWG. */
    if (strcmp(name, "GEMMK") == 0)
        set->is_bad = value != 0;
    if (strcmp(name, "XGEMM_MIN_INDIRECT_SIZE") == 0)
        set->threshold_side = value;
}

int read_parameters(cl_device_id id, const char *kernel, bmx_type type, parameter_set *set) {
    *set = (parameter_set){0};
    return retrieve_parameters(id, kernel, (int)precision_of(type), add_parameter, set);
}

/* The plain kernel with square tiles, 16-byte vectors and at most 16 KiB of local memory, which is
 * half of what OpenCL guarantees. */
static void choose_replacement(cl_device_id id, bmx_type type, size_t values[XGEMM_PARAMETERS]) {
    size_t largest_group = 1, threads = 16;
    clGetDeviceInfo(id, CL_DEVICE_MAX_WORK_GROUP_SIZE, sizeof largest_group, &largest_group, NULL);
    while (threads > 1 && threads * threads > largest_group)
        threads /= 2;
    const size_t tile = threads * (type == BMX_F32 ? 4 : 2);
    const size_t vector = 16 / (size_t)size_of(type);
    const size_t chosen[XGEMM_PARAMETERS] = {
        0, 1, 16, 2, 1, 1, 0, 0, tile, tile, vector, vector, threads, threads, threads, threads};
    memcpy(values, chosen, sizeof chosen);
}

int replace_bad_parameters(cl_device_id id, bmx_type type) {
    parameter_set set;
    size_t values[XGEMM_PARAMETERS];
    const int code = read_parameters(id, "Xgemm", type, &set);
    if (code != CLBlastSuccess || !set.is_bad)
        return code;
    choose_replacement(id, type, values);
    return CLBlastOverrideParameters(id, "Xgemm", precision_of(type), XGEMM_PARAMETERS,
                                     (const char **)xgemm_names, values);
}

static parameter_set replacement_set(cl_device_id id, bmx_type type) {
    parameter_set set = {0};
    size_t values[XGEMM_PARAMETERS];
    choose_replacement(id, type, values);
    for (int at = 0; at < XGEMM_PARAMETERS; at++)
        add_parameter(xgemm_names[at], values[at], &set);
    return set;
}

static uint64_t library_hash = EMPTY_HASH;

static int hash_if_clblast(struct dl_phdr_info *object, size_t size, void *unused) {
    (void)size;
    (void)unused;
    const ElfW(Phdr) *const first = object->dlpi_phdr, *const end = first + object->dlpi_phnum;
    const uintptr_t inside = (uintptr_t)CLBlastFillCache - object->dlpi_addr;
    bool is_clblast = false;
    for (const ElfW(Phdr) *part = first; part < end; part++)
        is_clblast |= part->p_type == PT_LOAD && inside - part->p_vaddr < part->p_memsz;
    for (const ElfW(Phdr) *part = first; is_clblast && part < end; part++) {
        if (part->p_type != PT_LOAD || (part->p_flags & (PF_R | PF_W)) != PF_R)
            continue;
        // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as integers
        const unsigned char *bytes = (const unsigned char *)(object->dlpi_addr + part->p_vaddr);
        uint64_t hash = library_hash;
        for (size_t at = 0; at < part->p_filesz; at++)
            hash = hash_byte(hash, bytes[at]);
        library_hash = hash;
    }
    return is_clblast;
}

/* CLBlast cannot be asked for its version, so its code and constants stand for it. */
static void hash_library(void) {
    dl_iterate_phdr(hash_if_clblast, NULL);
}

int identify_kernels(cl_device_id id, bmx_type type, uint64_t *key) {
    static const char *const kernels[] = {"Xgemm", "XgemmDirect", "GemmRoutine", "Copy",
                                          "Pad",   "Transpose",   "Padtranspose"};
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, hash_library);
    const char *options = getenv("CLBLAST_BUILD_OPTIONS");
    *key = hash_number(hash_text(library_hash, options ? options : ""), (uint64_t)type);
    for (size_t at = 0; at < sizeof kernels / sizeof *kernels; at++) {
        parameter_set set;
        const int code = read_parameters(id, kernels[at], type, &set);
        if (code != CLBlastSuccess)
            return code;
        *key = hash_number(*key, set.is_bad ? replacement_set(id, type).hash : set.hash);
    }
    return CLBlastSuccess;
}
