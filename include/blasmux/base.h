/* Statuses, element types and the flags that the other headers share. */
#ifndef BLASMUX_BASE_H
#define BLASMUX_BASE_H

#include <stdint.h>

#define BMX_VERSION_MAJOR 0
#define BMX_VERSION_MINOR 1
#define BMX_VERSION_PATCH 0

#if defined(__GNUC__)
#define BMX_API __attribute__((visibility("default")))
#else
#define BMX_API
#endif

#ifdef __cplusplus
#define BMX_STATIC_ASSERT static_assert
extern "C" {
#else
#define BMX_STATIC_ASSERT _Static_assert
#endif

/* Later releases may add values to every list of constants in these headers, and accept calls that
 * this one refuses. No value will change. */

typedef int32_t bmx_status;
enum {
    BMX_OK = 0,
    BMX_ERR_ARGUMENT = 1,      /* a bad shape, type, view, size or name; no operand has changed */
    BMX_ERR_STALE = 2,         /* the Mat's storage has been freed */
    BMX_ERR_UNAVAILABLE = 3,   /* no backend that was asked for works on this machine */
    BMX_ERR_UNSUPPORTED = 4,   /* no backend of the context can run this call */
    BMX_ERR_OUT_OF_MEMORY = 5, /* on the host or on a device */
    BMX_ERR_DEVICE = 6,        /* a copy or launch failed; the device can still be used */
    BMX_ERR_DEVICE_LOST = 7,   /* the device cannot be used again in this process */
    BMX_ERR_DATA_LOST = 8,     /* an earlier failure destroyed the Mat's only copy */
    BMX_ERR_FILE = 9           /* a file cannot be read or written, or is malformed */
};

typedef int32_t bmx_type;
enum {
    BMX_F32 = 1,  /* float: BLAS's s */
    BMX_F64 = 2,  /* double: d */
    BMX_CF32 = 3, /* two floats, the real part first: c */
    BMX_CF64 = 4, /* two doubles: z */
    BMX_I32 = 5,  /* int32_t, for indices */
    BMX_I64 = 6,  /* int64_t, for indices */
    BMX_F16 = 7,  /* IEEE 754's binary16 */
    BMX_BF16 = 8  /* bfloat16: the upper half of a float */
};

/* These five have CBLAS's values. */
typedef int32_t bmx_layout;
enum { BMX_ROW_MAJOR = 101, BMX_COL_MAJOR = 102 };
typedef int32_t bmx_trans;
enum { BMX_NO_TRANS = 111, BMX_TRANS = 112, BMX_CONJ_TRANS = 113 };
typedef int32_t bmx_uplo;
enum { BMX_UPPER = 121, BMX_LOWER = 122 };
typedef int32_t bmx_diag;
enum { BMX_NON_UNIT = 131, BMX_UNIT = 132 };
typedef int32_t bmx_side;
enum { BMX_LEFT = 141, BMX_RIGHT = 142 };

/* Why this thread's latest failing call failed: the routine, the argument and its value. Never
 * NULL. The text is valid until another of the thread's calls fails. */
BMX_API const char *bmx_error(void);

/* The version of the library that is loaded, such as "0.1.0". */
BMX_API const char *bmx_version(void);

#ifdef __cplusplus
}
#endif
#endif
