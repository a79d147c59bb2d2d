/* Mats: making and freeing them, and getting at their elements. */
#ifndef BLASMUX_MAT_H
#define BLASMUX_MAT_H

#include <blasmux/base.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef int32_t bmx_structure;
enum { BMX_GENERAL = 0, BMX_SYMMETRIC = 1, BMX_HERMITIAN = 2, BMX_TRIANGULAR = 3 };

typedef int32_t bmx_packing;
enum {
    BMX_DENSE = 0,
    BMX_BAND_BY_COLS = 1,
    BMX_BAND_BY_ROWS = 2,
    BMX_PACKED_BY_COLS = 3,
    BMX_PACKED_BY_ROWS = 4
};

/* A view of storage that may be on the host, on devices or both. It is passed by value and owns
 * nothing. A vector is a Mat with one row or one column, a scalar a 1x1 Mat.
 *
 * Read the fields freely, but get Mats only from this library's functions. Element (i, j) of a
 * dense Mat lies i * row_stride + j * col_stride elements after element (0, 0). What the offset
 * and strides of a band or packed Mat mean is private. */
typedef struct bmx_mat {
    uint64_t storage; /* an opaque handle; 0 in a Mat that was never made */
    int64_t offset;   /* of element (0, 0) in the storage, in elements */
    int64_t rows, cols;
    int64_t row_stride, col_stride;    /* in elements; may be negative */
    int64_t kl, ku;                    /* a band's diagonals below and above the main one */
    int64_t batch_count, batch_stride; /* 1 and 0 for a single matrix */
    uint8_t type;                      /* bmx_type */
    uint8_t element_size;              /* in bytes */
    uint8_t conjugate;                 /* 1: the Mat is the conjugate of what is stored */
    uint8_t structure;                 /* bmx_structure */
    uint8_t uplo;                      /* bmx_uplo: the stored triangle; 0 if general */
    uint8_t diag;                      /* bmx_diag; 0 unless triangular */
    uint8_t packing;                   /* bmx_packing */
    uint8_t poisoned;                  /* not 0: an invalid view, which every call refuses */
    int64_t reserved[5];
} bmx_mat;

BMX_STATIC_ASSERT(sizeof(bmx_mat) == 128, "bmx_mat has a fixed size");

/* A Mat of zeros, with no padding, in storage of the library's. */
BMX_API bmx_status bmx_new(bmx_type type, bmx_layout layout, int64_t rows, int64_t cols,
                           bmx_mat *mat);

/* A Mat over the caller's host array, which is not copied. `ld` is the distance in elements
 * between rows (row-major) or columns (column-major); the padding is never written. Until
 * bmx_free the array is the library's: touch it only while bmx_host has lent it. Two Mats that wrap
 * the same memory do not see each other's changes, so take views of one if any call writes it. */
BMX_API bmx_status bmx_wrap(bmx_type type, bmx_layout layout, int64_t rows, int64_t cols,
                            void *data, int64_t ld, bmx_mat *mat);

/* The same for an array that must not change: no call takes the Mat as its output. */
BMX_API bmx_status bmx_wrap_const(bmx_type type, bmx_layout layout, int64_t rows, int64_t cols,
                                  const void *data, int64_t ld, bmx_mat *mat);

/* Takes a Mat equal to the one that was made, not a view of it. Safe with work queued. A wrapped
 * array is brought up to date first; if that fails, the status says so and the storage is freed
 * all the same. A Mat that was never made (all zeros, as after a failed bmx_new) is allowed. */
BMX_API bmx_status bmx_free(bmx_mat mat);

typedef int32_t bmx_access;
enum {
    BMX_READ = 1,
    BMX_WRITE = 2 /* changes are taken up; it implies BMX_READ, and may be or-ed with it */
};

/* Waits for the view's elements, brings those alone to the host, and lends a pointer to element
 * (0, 0). A loan for writing ends at the next call on the same storage, one for reading at the
 * next that writes or frees it; views and bmx_poll end neither. The pointer shows what is stored:
 * apply the strides and the conjugate flag yourself. The view must be dense. */
BMX_API bmx_status bmx_host(bmx_mat mat, bmx_access access, void **data);

/* Copy a general, dense view to or from an array of its type and shape, moving those elements
 * alone and applying the conjugate flag. bmx_read waits. The array is free again on return. */
BMX_API bmx_status bmx_read(bmx_mat mat, bmx_layout layout, void *data, int64_t ld);
BMX_API bmx_status bmx_write(bmx_mat mat, bmx_layout layout, const void *data, int64_t ld);

/* Never waits. *ready is 1 once the calls that write the Mat's storage have finished, so that a
 * read would only copy, and 0 until then. */
BMX_API bmx_status bmx_poll(bmx_mat mat, int *ready);

#ifdef __cplusplus
}
#endif
#endif
