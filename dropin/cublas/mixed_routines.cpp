// The routines that take their types as arguments.
#include "cublas/entry.hpp"

namespace tw::cublas {

TW_EXPORT cublasStatus_t cublasSgemmEx(cublasHandle_t handle, cublasOperation_t trans_a,
                                       cublasOperation_t trans_b, int m, int n, int k, const float* alpha,
                                       const void* a, cudaDataType a_type, int lda, const void* b,
                                       cudaDataType b_type, int ldb, const float* beta, void* c,
                                       cudaDataType c_type, int ldc) {
  Gemm gemm{trans_a, trans_b, m, n, k, alpha, {a, a_type, lda}, {b, b_type, ldb}, beta, {c, c_type, ldc}};
  if (a_type != CUDA_R_32F) gemm.compute = CUBLAS_COMPUTE_32F;
  if (a_type == CUDA_C_32F) gemm.compute = CUBLAS_COMPUTE_32F_PEDANTIC;  // invalid here: the scalars are real
  return serve(gemm, handle, trans_a, trans_b, m, n, k, alpha, a, a_type, lda, b, b_type, ldb, beta, c,
               c_type, ldc);
}

TW_EXPORT cublasStatus_t cublasGemmEx(cublasHandle_t handle, cublasOperation_t trans_a,
                                      cublasOperation_t trans_b, int m, int n, int k, const void* alpha,
                                      const void* a, cudaDataType a_type, int lda, const void* b,
                                      cudaDataType b_type, int ldb, const void* beta, void* c,
                                      cudaDataType c_type, int ldc, cublasComputeType_t compute,
                                      cublasGemmAlgo_t algorithm) {
  Gemm gemm{trans_a, trans_b, m, n, k, alpha, {a, a_type, lda}, {b, b_type, ldb}, beta, {c, c_type, ldc}};
  gemm.compute = compute;
  gemm.algorithm = algorithm;
  return serve(gemm, handle, trans_a, trans_b, m, n, k, alpha, a, a_type, lda, b, b_type, ldb, beta, c,
               c_type, ldc, compute, algorithm);
}

TW_EXPORT cublasStatus_t cublasGemmStridedBatchedEx(
    cublasHandle_t handle, cublasOperation_t trans_a, cublasOperation_t trans_b, int m, int n, int k,
    const void* alpha, const void* a, cudaDataType a_type, int lda, long long stride_a, const void* b,
    cudaDataType b_type, int ldb, long long stride_b, const void* beta, void* c, cudaDataType c_type, int ldc,
    long long stride_c, int batch, cublasComputeType_t compute, cublasGemmAlgo_t algorithm) {
  const Operand first{a, a_type, lda, stride_a};
  const Operand second{b, b_type, ldb, stride_b};
  const Operand result{c, c_type, ldc, stride_c};
  const Gemm gemm{trans_a, trans_b, m,      n,     k,     alpha,   first,
                  second,  beta,    result, batch, false, compute, algorithm};
  return serve(gemm, handle, trans_a, trans_b, m, n, k, alpha, a, a_type, lda, stride_a, b, b_type, ldb,
               stride_b, beta, c, c_type, ldc, stride_c, batch, compute, algorithm);
}

TW_EXPORT cublasStatus_t cublasGemmBatchedEx(cublasHandle_t handle, cublasOperation_t trans_a,
                                             cublasOperation_t trans_b, int m, int n, int k,
                                             const void* alpha, const void* const* a, cudaDataType a_type,
                                             int lda, const void* const* b, cudaDataType b_type, int ldb,
                                             const void* beta, void* const* c, cudaDataType c_type, int ldc,
                                             int batch, cublasComputeType_t compute,
                                             cublasGemmAlgo_t algorithm) {
  const Operand first{a, a_type, lda};
  const Operand second{b, b_type, ldb};
  const Operand result{c, c_type, ldc};
  const Gemm gemm{trans_a, trans_b, m,      n,     k,    alpha,   first,
                  second,  beta,    result, batch, true, compute, algorithm};
  return serve(gemm, handle, trans_a, trans_b, m, n, k, alpha, a, a_type, lda, b, b_type, ldb, beta, c,
               c_type, ldc, batch, compute, algorithm);
}

}  // namespace tw::cublas
