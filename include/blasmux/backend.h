/* The interface between the library and its backends.
 *
 * THIS HEADER IS OUTSIDE THE COMPATIBILITY PROMISE. It may change in any release, and a plugin
 * loads only where its BMX_BACKEND_ABI is the library's. */
#ifndef BLASMUX_BACKEND_H
#define BLASMUX_BACKEND_H

#include <blasmux/mat.h>
#include <blasmux/routines.h>

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

#define BMX_BACKEND_ABI 3

/* What a call computes, in terms of its operands A, B and C. Triangular and symmetric factors are
 * always on the left: the other side is the same call on transposed views. */
typedef enum bmx_operation {
    BMX_OP_COPY,           /* C = A: converted if the types differ, else bit for bit */
    BMX_OP_SWAP,           /* B <-> C */
    BMX_OP_SCAL,           /* C = alpha C, which multiplies even by 0 */
    BMX_OP_AXPY,           /* C = alpha A + C */
    BMX_OP_ROT,            /* (B, C) = (alpha B + beta C, alpha C - conj(beta) B) */
    BMX_OP_ROTM,           /* (B, C) under the modified rotation that A holds */
    BMX_OP_DIVIDE,         /* C = A / B element by element, and 0 where B is 0 */
    BMX_OP_FILL,           /* C = alpha, but beta on its diagonal */
    BMX_OP_UPDATE,         /* C = alpha A + beta C; an operand whose factor is 0 is not read */
    BMX_OP_DOT,            /* C = sum of A(i, j) B(i, j) */
    BMX_OP_NRM2,           /* C = norm of A */
    BMX_OP_ASUM,           /* C = sum of |re| + |im| over A */
    BMX_OP_IAMAX,          /* C = index of A's largest element, from 0 */
    BMX_OP_NORM_MAX,       /* C = largest modulus in A */
    BMX_OP_NORM_ONE,       /* C = largest sum of moduli in a column of A */
    BMX_OP_NORM_INF,       /* the same in a row */
    BMX_OP_MAKE_REFLECTOR, /* larfg on each column of A; B is the row of alphas, C that of taus */
    BMX_OP_REFLECT,        /* C = (I - alpha v v^H) C, where v is 1 and then the column A */
    BMX_OP_MULTIPLY,       /* C = alpha A B + beta C */
    BMX_OP_RANK_K,         /* C = alpha A A' + beta C, where ' follows C's structure */
    BMX_OP_RANK_2K,        /* C = alpha A B' + alpha' B A' + beta C */
    BMX_OP_TRI_MULTIPLY,   /* C = alpha A C */
    BMX_OP_TRI_SOLVE,      /* C = alpha inverse(A) C */
    BMX_OP_SCALAR          /* rotg and rotmg, which no backend sees */
} bmx_operation;

/* OpenBLAS's fourth value of bmx_trans, which only the standard interfaces take. */
enum { BMX_CONJ_NO_TRANS = 114 };

/* The kl or ku of an operand that is not cut off on that side. */
#define BMX_WHOLE (INT64_C(1) << 60)

/* A view of a buffer. Element (i, j) is stored if -ku <= i - j <= kl, and then lies at
 *   offset + i row_stride + j col_stride + row_bend i (i - 1) / 2 + col_bend j (j - 1) / 2.
 * That one formula covers dense, band (a skewed stride) and packed (a bend) storage. */
typedef struct bmx_operand {
    void *buffer; /* the backend's handle; on the host, an address */
    int64_t offset;
    int64_t rows, cols;
    int64_t row_stride, col_stride;
    int64_t kl, ku;
    int64_t ld;                        /* BLAS's leading dimension or increment */
    int64_t batch_count, batch_stride; /* both 0 unless it has several members */
    int8_t row_bend, col_bend;
    uint8_t type; /* bmx_type; 0 where the call has no such operand */
    uint8_t conjugate, structure, uplo, diag, packing; /* as in bmx_mat */
} bmx_operand;

/* alpha or beta: re + i im or, where the call has an operand for it, that operand's element. */
typedef struct bmx_factor {
    double re, im;
    bool is_real; /* multiplies the two parts of a complex number separately */
    bool negate;  /* the operand's element */
    bool invert;  /* divide by it */
} bmx_factor;

enum { BMX_A, BMX_B, BMX_C, BMX_ALPHA, BMX_BETA, BMX_OPERANDS };

/* One call. A backend gets it valid and not empty, in one of two forms.
 *
 * BLAS form: `routine` is a BLAS routine. The flags, the sizes and each operand's buffer, offset
 * and ld are its column-major arguments; increments are positive and alpha is not 0. A trmm that
 * has an operand B multiplies that, and only writes C.
 *
 * Strided form: `routine` is BMX_STRIDED, and `operation` and the operands' views say all. The
 * kernels in backends/kernels run this form. Rank updates and triangular products arrive as
 * BMX_OP_MULTIPLY, and a solve's alpha is 1. A matrix norm arrives as passes, each of which makes
 * every column of A into a shorter, real column of C: of maxima, or for BMX_OP_NORM_ONE of sums.
 *
 * In either form, the call is repeated for each member of C. */
typedef struct bmx_call {
    bmx_routine routine;
    bmx_operation operation;
    bmx_type type;
    bmx_layout layout;
    bmx_side side;
    bmx_uplo uplo;
    bmx_trans transa, transb;
    bmx_diag diag;
    int64_t m, n, k, kl, ku;
    bmx_factor alpha, beta;
    bmx_operand operand[BMX_OPERANDS];
} bmx_call;

/* The call on `count` members of its batch. */
static inline bmx_call bmx_members(const bmx_call *call, int64_t first, int64_t count) {
    bmx_call part = *call;
    for (bmx_operand *a = part.operand; a <= &part.operand[BMX_C]; a++) {
        a->offset += first * a->batch_stride;
        a->batch_count = a->batch_count && count > 1 ? count : 0;
        a->batch_stride = a->batch_count ? a->batch_stride : 0;
    }
    return part;
}

typedef struct bmx_array {
    void *buffer;
    int64_t offset; /* in elements */
} bmx_array;

/* A valid CSR matrix, with ascending columns in each row. */
typedef struct bmx_sparse {
    int64_t rows, cols, entries;
    bmx_type index_type;
    int base;
    bmx_array offsets, columns, values;
} bmx_sparse;

/* `dense` has the routine, type, transa and factors, and B and C where they are dense. */
typedef struct bmx_sparse_call {
    bmx_call dense;
    bmx_sparse a, b, c;
    /* Memory that lasts until the call returns and its work is done. */
    bmx_status (*take_work)(struct bmx_sparse_call *call, int64_t bytes, void **buffer);
    /* Gives a sparse C, which starts with offsets alone, its other arrays. */
    bmx_status (*make_result)(struct bmx_sparse_call *call, int64_t entries);
} bmx_sparse_call;

enum { BMX_WORK_ARRAYS = 6 };

/* One launch of a kernel in backends/kernels/sparse, which says what the numbers mean. */
typedef struct bmx_sparse_step {
    int kernel;
    int64_t items, first, width, step;
    void *work[BMX_WORK_ARRAYS];
    int64_t groups;
} bmx_sparse_step;

/* Ways to compute a level 3 call that a vendor's routine could run as it is. */
typedef enum bmx_method {
    BMX_AS_IT_IS,
    BMX_OUT_OF_PLACE, /* trmm, from a copy of its output */
    BMX_AS_GEMM,      /* symm and hemm, on a copy of the whole matrix */
    BMX_OUR_KERNEL,   /* in strided form */
    BMX_IN_HALVES     /* the triangle's two halves, with gemm between them */
} bmx_method;

/* What the router expects of a device until it has been measured. */
typedef struct bmx_speed {
    double flops[2];  /* per second in a large product, in single and double precision */
    double memory;    /* bytes per second in its own memory */
    double link;      /* bytes per second from the host */
    double latency;   /* seconds for the smallest call on host arrays */
    double start;     /* seconds to open it */
    double first_use; /* seconds that each routine and type takes the first time */
} bmx_speed;

typedef struct bmx_device_info {
    char name[128];
    char library[256]; /* the vendor's library, with its version or path */
    char refusal[512]; /* why `open` will fail, where that is known already; else empty */
    int64_t memory, largest_allocation;
    bool is_host;            /* buffers are host addresses, and calls end before they return */
    bool is_cpu;             /* it computes on the host's processors */
    bool shares_host_memory; /* `share` works */
    bool has_double;
    int threads;         /* on the host: how many groups of a sparse step run at once */
    int64_t longest_run; /* on the host: the most elements, with gaps, of a vector in BLAS form */
    bmx_speed speed;
} bmx_device_info;

typedef void (*bmx_function)(void);

/* A family of standard symbols, PREFIX cblas_dgemm SUFFIX, as one caller uses it. */
typedef struct bmx_family {
    const char *prefix, *suffix;
    int integer_size;
    /* By variant, what the caller would have called without blasmux; NULL if it has no library. The
     * rest is about these functions. */
    const bmx_function *own;
    bool is_fortran;
    bool returns_double;      /* in place of a float, as f2c does */
    bool returns_by_argument; /* a complex result's address is a hidden first argument */
} bmx_family;

/* Each backend defines these for itself. */
typedef struct bmx_device bmx_device;
typedef struct bmx_queue bmx_queue;
typedef struct bmx_event bmx_event;

/* `count` runs of `width` bytes, `pitch` bytes apart in the buffer and `host_pitch` on the host. */
typedef struct bmx_region {
    void *buffer;
    size_t offset, width, count, pitch, host_pitch;
} bmx_region;

/* Records the calling thread's error message and returns `status`. */
typedef bmx_status (*bmx_fail)(bmx_status status, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* What the library does for a host backend. */
typedef struct bmx_host_services {
    int rank_cores; /* the most that an MPI rank should keep busy */
    int (*usable_cores)(void);
    void (*on_load)(void); /* to be called as soon as a library is loaded */
    bool (*start_thread)(const char *name, void *(*work)(void *));
} bmx_host_services;

/* Any thread may call any slot. Only one at a time runs calls on a queue, though others may mark
 * it. A host backend leaves the slots for pinned memory, sharing, events and copies NULL. */
typedef struct bmx_backend {
    uint32_t abi;
    /* Called once, first. */
    void (*start)(bmx_fail fail);

    /* The index of the device that a qualifier names; NULL asks for the default. *index starts as a
     * rank, and ranks take turns among devices that suit equally. One thread at a time calls
     * this. */
    bmx_status (*find)(const char *qualifier, const bmx_family *family, int *index);
    /* Describes a device without opening it; BMX_ERR_UNAVAILABLE past the last one. */
    bmx_status (*describe)(int index, bmx_device_info *info);
    /* Called once per device, and again after a reset. Devices and queues are never closed. */
    bmx_status (*open)(int index, bmx_device **device);
    /* Whether the program has destroyed all that we had on it. Cheap. May be NULL. */
    bool (*was_reset)(bmx_device *device);

    /* Device memory. `release` is safe while queued work uses the buffer. */
    bmx_status (*allocate)(bmx_device *device, size_t bytes, void **buffer);
    void (*release)(bmx_device *device, void *buffer);
    /* Host memory that copies can use without staging. */
    bmx_status (*allocate_pinned)(bmx_device *device, size_t bytes, void **handle, void **host);
    void (*release_pinned)(bmx_device *device, void *handle, void *host);
    /* Whether the program has pinned this memory itself. May be NULL. */
    bool (*is_pinned)(bmx_device *device, const void *host, size_t bytes);
    /* A buffer over host memory, page-aligned. `unshare` waits, publishes writes and releases. */
    bmx_status (*share)(bmx_device *device, void *host, size_t bytes, bool writable, void **buffer);
    bmx_status (*unshare)(bmx_queue *queue, void *buffer, size_t bytes, bool written);

    /* An in-order queue, and waiting until it is empty. */
    bmx_status (*new_queue)(bmx_device *device, bmx_queue **queue);
    bmx_status (*finish)(bmx_queue *queue);

    /* The program's own queues and memory, by the vendor's handles. These four may be NULL.
     *
     * The device of a queue: *index, which starts as the default, is as `find` counts. *instance is
     * for `describe` and `open`, and differs where the queue cannot share our buffers. */
    bmx_status (*find_queue)(void *handle, int *index, int *instance);
    /* Makes an empty queue use *handle, or its own again if `handle` is NULL. */
    bmx_status (*adopt)(bmx_queue *queue, void *const *handle);
    void *(*handle_of)(bmx_queue *queue);
    /* Whether `buffer` is the device's, and has those elements. */
    bmx_status (*check_buffer)(bmx_device *device, void *buffer, size_t element_size, size_t first,
                               size_t count, bool *is_read_only);

    /* An event stands for the work that a queue held when the event was last marked. */
    bmx_status (*new_event)(bmx_device *device, bool timed, bmx_event **event);
    void (*free_event)(bmx_event *event);
    bmx_status (*mark)(bmx_queue *queue, bmx_event *event);
    bmx_status (*reached)(bmx_event *event, bool *reached);
    /* The device's time between two timed events, both reached. */
    bmx_status (*seconds_between)(bmx_event *first, bmx_event *second, double *seconds);
    /* Holds the queue's later work until the event is reached. */
    bmx_status (*await)(bmx_queue *queue, bmx_event *event);

    /* Queued 2-D copies, and a queued fill with zero bytes. */
    bmx_status (*upload)(bmx_queue *queue, const void *host, const bmx_region *to);
    bmx_status (*download)(bmx_queue *queue, const bmx_region *from, void *host);
    bmx_status (*zero)(bmx_queue *queue, void *buffer, size_t bytes);

    /* Whether `run` answers this BLAS-form call rightly. If not, the core splits the call or sends
     * it in strided form, which every backend must run. */
    bool (*can_run)(bmx_device *device, const bmx_call *call);
    /* The fastest way to a call that it can run. May be NULL. */
    bmx_method (*best_method)(bmx_device *device, const bmx_call *call);
    /* Queues a call. A failure in strided form has written nothing; nor has a lack of memory in
     * BLAS form, except in a rank 2k update and in a vector that the call does not read. */
    bmx_status (*run)(bmx_queue *queue, const bmx_call *call);
    /* Queues the vendor's own routine, unchecked and unmended, for tests and benchmarks. */
    bmx_status (*run_reference)(bmx_queue *queue, const bmx_call *call);

    /* Queues csrmv, csrmm, csr2csc or csrgemm in the vendor's library. A has entries, and the
     * factors are finite numbers, alpha not 0. After BMX_ERR_UNSUPPORTED the core uses steps. May
     * be NULL. */
    bmx_status (*run_sparse)(bmx_queue *queue, bmx_sparse_call *call);
    bmx_status (*run_sparse_step)(bmx_queue *queue, const bmx_sparse_call *call,
                                  const bmx_sparse_step *step);

    /* Host backends only: a CBLAS function that small calls may use directly, or NULL. */
    bmx_function (*cblas_function)(bmx_device *device, int variant, int *integer_size);
    /* Host backends only. `find` gives an instance, of which a library has one for each way of
     * calling it. This gives the index by which users know the library. */
    int (*library_of)(int instance);
    /* Host backends only. Called before `find`. */
    void (*start_host)(const bmx_host_services *services);
    /* Host backends only. Called before fork, once no more calls can start. */
    void (*prepare_fork)(int index);
} bmx_backend;

/* The one symbol that a plugin exports. */
BMX_API extern const bmx_backend bmx_plugin;

#ifdef __cplusplus
}
#endif
#endif
