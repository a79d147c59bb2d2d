/* The prelude for plain C. The build defines REAL, IS_COMPLEX and LETTER. */
#include "kernels/host.h"

#include <math.h>

typedef REAL real;
typedef double wide;

#define WIDE_IS_DOUBLE 1
#define KERNEL static
#define FUNCTION static inline __attribute__((always_inline))
#define GLOBAL
#define SHARED
#define LOCAL
#define BARRIER
#define LOCAL_BARRIER
#define UNROLLED
#define THREAD GROUP
#define MEMBER 0
#define GROUP_SIZE 1

#define ADDRESS(name) name,

/* All kernels have one signature, and none needs all of it. */
#pragma GCC diagnostic ignored "-Wunused-parameter"
