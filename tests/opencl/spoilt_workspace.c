/* Reports each buffer that CLBlast allocates, and fills the workspace of each sgemm with NaN. With
 * UNDERSTATE, CLBlast asks for too small a workspace, as if its parameters then changed. */
#include "standin.h"

#include <clblast_c.h>
#include <stdio.h>

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host,
                      cl_int *code) {
    Dl_info caller;
    if (dladdr(__builtin_return_address(0), &caller) && strstr(caller.dli_fname, "libclblast"))
        fputs("CLBlast allocates\n", stderr);
    return REAL(clCreateBuffer)(context, flags, size, host, code);
}

CLBlastStatusCode CLBlastSGemmTempBufferSize(CLBlastLayout layout, CLBlastTranspose transa,
                                             CLBlastTranspose transb, size_t m, size_t n, size_t k,
                                             size_t a_offset, size_t lda, size_t b_offset,
                                             size_t ldb, size_t c_offset, size_t ldc,
                                             cl_command_queue *queue, size_t *bytes) {
    const CLBlastStatusCode code = REAL(CLBlastSGemmTempBufferSize)(
        layout, transa, transb, m, n, k, a_offset, lda, b_offset, ldb, c_offset, ldc, queue, bytes);
    *bytes /= getenv("UNDERSTATE") ? 4 : 1;
    return code;
}

CLBlastStatusCode CLBlastSgemmWithTempBuffer(CLBlastLayout layout, CLBlastTranspose transa,
                                             CLBlastTranspose transb, size_t m, size_t n, size_t k,
                                             float alpha, cl_mem a, size_t a_offset, size_t lda,
                                             cl_mem b, size_t b_offset, size_t ldb, float beta,
                                             cl_mem c, size_t c_offset, size_t ldc,
                                             cl_command_queue *queue, cl_event *event,
                                             cl_mem workspace) {
    const cl_int nan = -1;
    size_t bytes;
    if (workspace &&
        (clGetMemObjectInfo(workspace, CL_MEM_SIZE, sizeof bytes, &bytes, NULL) ||
         clEnqueueFillBuffer(*queue, workspace, &nan, sizeof nan, 0, bytes, 0, NULL, NULL)))
        abort();
    return REAL(CLBlastSgemmWithTempBuffer)(layout, transa, transb, m, n, k, alpha, a, a_offset,
                                            lda, b, b_offset, ldb, beta, c, c_offset, ldc, queue,
                                            event, workspace);
}
