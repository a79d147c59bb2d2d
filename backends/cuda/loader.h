/* cuSPARSE, which is loaded when first needed: it is large, and most programs never call it. */
#ifndef CUDA_LOADER_H
#define CUDA_LOADER_H

#include "cuda/vendor.h"

/* clang-format off */
#define EACH_CUSPARSE_FUNCTION(X) \
    X(Create) X(SetStream) X(GetErrorString) X(CreateCsr) X(DestroySpMat) X(SpMatGetSize) \
    X(CsrSetPointers) X(CreateDnVec) X(DestroyDnVec) X(CreateDnMat) X(DestroyDnMat) \
    X(SpMV_bufferSize) X(SpMV) X(SpMM_bufferSize) X(SpMM) X(Csr2cscEx2_bufferSize) X(Csr2cscEx2) \
    X(SpGEMM_createDescr) X(SpGEMM_destroyDescr) X(SpGEMM_workEstimation) \
    X(SpGEMM_getNumProducts) X(SpGEMM_estimateMemory) X(SpGEMM_compute) X(SpGEMM_copy)
/* clang-format on */

#define CUSPARSE_FIELD(name) __typeof__(cusparse##name) *(name);
extern struct cusparse_functions { EACH_CUSPARSE_FUNCTION(CUSPARSE_FIELD) } cusparse;

/* False where it is missing or too old. Our own kernels then do its work. */
bool load_cusparse(void);

#endif
