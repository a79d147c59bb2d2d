/* The storage behind Mats, and its handles. */
#ifndef MAT_STORAGE_H
#define MAT_STORAGE_H

#include "device/pool.h"
#include "routine/operand.h"

/* A device's copy. It has the host's layout, so one view serves both. */
typedef struct {
    device *device;
    block *block;   /* NULL if the entry is free */
    int64_t offset; /* of the storage in the block; 0 unless that is the caller's */
    bool is_current;
    int64_t last_use;
    /* Its entry in the device's eviction heap, which changes under storages_lock. */
    struct storage *owner;
    _Atomic int64_t key;
    uint32_t slot; /* from 1; 0 if it has none */
} replica;

enum { MAX_REPLICAS = 16 };

typedef struct storage {
    _Atomic uint64_t handle; /* 0 once freed */
    uint32_t number, generation;
    struct storage *next_free;

    /* Fixed while it lives. */
    bmx_mat whole;
    int64_t elements; /* from the first to the last, gaps included */
    void *host;
    bool is_wrapped, is_read_only;
    atomic_int freezes; /* sparse matrices whose indices it holds */
    bool is_foreign;    /* the first replica is the caller's memory, and is lent for good */

    pthread_mutex_t lock; /* of what follows */
    bool host_is_current;
    bool is_all_zero;
    bmx_operand patch;  /* a part that is newer on the host than anywhere else; type 0 for none */
    bool is_patch_lent; /* the program may still be writing to it */
    queue *borrower; /* the program's own work on this queue may use the replica there; or NULL */
    bool borrower_writes;
    atomic_int users; /* calls that it must not be evicted under */
    int64_t reads;    /* by calls, since it was last written */
    int replica_count;
    replica replicas[MAX_REPLICAS];
} storage;

/* `whole` gets its handle. The caller fills in `host` and the flags. */
bmx_status storage_create(bmx_mat *whole, int64_t elements, storage **made);
void storage_destroy(storage *s);

/* NULL for a stale or made-up handle. */
storage *storage_find(uint64_t handle);

/* The lock of what all storages share. fork takes it too. Its holder must not wait for another. */
extern pthread_mutex_t storages_lock;

/* What to say of a storage that must not be written; NULL if it may be. */
static inline const char *why_read_only(const storage *s) {
    return s->is_read_only ? "wraps a const array"
           : s->freezes    ? "holds the indices of a sparse matrix"
                           : NULL;
}

typedef enum { OWNED, WRAPPED, WRAPPED_READ_ONLY, FOREIGN } ownership;

/* A new Mat and its storage, from arguments that it checks. */
bmx_status make_mat(bmx_type type, bmx_layout layout, int64_t rows, int64_t cols, void *data,
                    int64_t ld, ownership owner, bmx_mat *mat);

/* Checks a Mat, and gives its storage and its view of the host's copy. `name` is for messages. */
bmx_status resolve(const bmx_mat *mat, const char *name, storage **found, bmx_operand *view);

/* The same for a single, dense Mat that the program wants to get at. Its structure is dropped. */
bmx_status resolve_loan(bmx_mat mat, bmx_access access, storage **found, bmx_operand *view);

bmx_operand view_of(const bmx_mat *mat, void *buffer);
bool covers_storage(const storage *s, const bmx_operand *view);

/* Says which view was out of range. */
bmx_status explain_poison(const bmx_mat *mat, const char *name);

/* Whether two views of the storage have an element in common; with `b` NULL, whether two members of
 * a batch have. */
bmx_status find_overlap(const storage *s, const bmx_operand *a, const bmx_operand *b,
                        bool *overlap);

#endif
