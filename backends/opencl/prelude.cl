/* The prelude for OpenCL C. The plugin defines REAL, IS_COMPLEX and WIDE_IS_DOUBLE. */
#if WIDE_IS_DOUBLE
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double wide;
#else
typedef float wide;
#endif

typedef REAL real;

#define int64_t long
#define KERNEL __kernel
#define FUNCTION static inline
#define GLOBAL __global
#define SHARED __local
#define LOCAL __local
#define BARRIER barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define LOCAL_BARRIER barrier(CLK_LOCAL_MEM_FENCE)
#define UNROLLED
#define THREAD ((long)get_global_id(0))
#define MEMBER ((long)get_local_id(0))
#define GROUP ((long)get_group_id(0))
#define GROUPS ((long)get_num_groups(0))
#define GROUP_SIZE ((long)get_local_size(0))
