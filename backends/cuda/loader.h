/* cuSPARSE and cuSOLVER, which are loaded when first needed: they are large, and most programs
 * never call them. And cuBLASLt, which cuBLAS brings, and what its older releases lack. */
#ifndef CUDA_LOADER_H
#define CUDA_LOADER_H

#include "cuda/vendor.h"

#include <cublasLt.h>

/* clang-format off */
#define EACH_CUSPARSE_FUNCTION(X) \
    X(Create) X(SetStream) X(GetErrorString) X(CreateCsr) X(DestroySpMat) X(SpMatGetSize) \
    X(CsrSetPointers) X(CreateDnVec) X(DestroyDnVec) X(CreateDnMat) X(DestroyDnMat) \
    X(SpMV_bufferSize) X(SpMV) X(SpMM_bufferSize) X(SpMM) X(Csr2cscEx2_bufferSize) X(Csr2cscEx2) \
    X(SpGEMM_createDescr) X(SpGEMM_destroyDescr) X(SpGEMM_workEstimation) \
    X(SpGEMM_getNumProducts) X(SpGEMM_estimateMemory) X(SpGEMM_compute) X(SpGEMM_copy)
#define EACH_CUSOLVER_FUNCTION(X) \
    X(Create) X(CreateParams) X(SetStream) X(Xgetrf_bufferSize) X(Xgetrf) X(Xpotrf_bufferSize) \
    X(Xpotrf) X(Xgeqrf_bufferSize) X(Xgeqrf) X(Xsyevd_bufferSize) X(Xsyevd) \
    X(Xgesvdp_bufferSize) X(Xgesvdp)
#define EACH_CUBLASLT_FUNCTION(X) \
    X(MatrixLayoutCreate) X(MatrixLayoutDestroy) X(MatmulDescCreate) X(MatmulDescDestroy) \
    X(MatmulDescSetAttribute) X(MatmulPreferenceCreate) X(MatmulPreferenceDestroy) \
    X(MatmulPreferenceSetAttribute) X(MatmulAlgoGetHeuristic) X(Matmul)
/* clang-format on */

#define CUSPARSE_FIELD(name) __typeof__(cusparse##name) *(name);
extern struct cusparse_functions { EACH_CUSPARSE_FUNCTION(CUSPARSE_FIELD) } cusparse;

#define CUSOLVER_FIELD(name) __typeof__(cusolverDn##name) *(name);
extern struct cusolver_functions { EACH_CUSOLVER_FUNCTION(CUSOLVER_FIELD) } cusolver;

#define CUBLASLT_FIELD(name) __typeof__(cublasLt##name) *(name);
extern struct cublaslt_functions { EACH_CUBLASLT_FUNCTION(CUBLASLT_FIELD) } cublaslt;
extern bool has_cublaslt;
void find_cublaslt(void);

/* NULL before CUDA 12.6 update 2, whose headers lack them too. Their arguments begin alike. */
#define GEEV_ARGUMENTS                                                                             \
    cusolverDnHandle_t, cusolverDnParams_t, cusolverEigMode_t, cusolverEigMode_t, int64_t,         \
        cudaDataType, const void *, int64_t, cudaDataType, void *, cudaDataType, void *, int64_t,  \
        cudaDataType, void *, int64_t, cudaDataType
extern struct geev_functions {
    cusolverStatus_t (*size)(GEEV_ARGUMENTS, size_t *, size_t *);
    cusolverStatus_t (*run)(GEEV_ARGUMENTS, void *, size_t, void *, size_t, int *);
} geev;

extern struct emulation_functions {
    cublasStatus_t (*set_strategy)(cublasHandle_t, int);
    cublasStatus_t (*set_verdict)(cublasHandle_t, int *);
} emulation;

/* False where it is missing or too old. Our own code then does its work. */
bool load_emulation(void);
bool load_cusparse(void);
bool load_cusolver(void);

#endif
