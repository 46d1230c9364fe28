// The GEMMs that take their types as arguments.
#include "cublas/entry.hpp"

// NOLINTBEGIN(bugprone-macro-parentheses): they take types
#define TW_REAL_GEMM_EX(routine, Int, T)                                                                     \
  TW_EXPORT cublasStatus_t routine(                                                                          \
      cublasHandle_t handle, cublasOperation_t trans_a, cublasOperation_t trans_b, Int m, Int n, Int k,      \
      const T* alpha, const void* a, cudaDataType a_type, Int lda, const void* b, cudaDataType b_type,       \
      Int ldb, const T* beta, void* c, cudaDataType c_type, Int ldc) {                                       \
    Gemm gemm{trans_a, trans_b, m, n, k, alpha, {a, a_type, lda}, {b, b_type, ldb}, beta, {c, c_type, ldc}}; \
    if (a_type != CUDA_R_32F) gemm.compute = CUBLAS_COMPUTE_32F;                                             \
    if (a_type == CUDA_C_32F) gemm.compute = kNeverTaken;                                                    \
    return serve(gemm, handle, trans_a, trans_b, m, n, k, alpha, a, a_type, lda, b, b_type, ldb, beta, c,    \
                 c_type, ldc);                                                                               \
  }

#define TW_COMPLEX_GEMM_EX(routine, Int, products)                                                           \
  TW_EXPORT cublasStatus_t routine(                                                                          \
      cublasHandle_t handle, cublasOperation_t trans_a, cublasOperation_t trans_b, Int m, Int n, Int k,      \
      const cuComplex* alpha, const void* a, cudaDataType a_type, Int lda, const void* b,                    \
      cudaDataType b_type, Int ldb, const cuComplex* beta, void* c, cudaDataType c_type, Int ldc) {          \
    Gemm gemm{trans_a, trans_b, m, n, k, alpha, {a, a_type, lda}, {b, b_type, ldb}, beta, {c, c_type, ldc}}; \
    gemm.math = products;                                                                                    \
    if (a_type != CUDA_C_32F) gemm.compute = kNeverTaken;                                                    \
    return serve(gemm, handle, trans_a, trans_b, m, n, k, alpha, a, a_type, lda, b, b_type, ldb, beta, c,    \
                 c_type, ldc);                                                                               \
  }

#define TW_GEMM_EX(routine, Int, ...)                                                                        \
  TW_EXPORT cublasStatus_t routine(                                                                          \
      cublasHandle_t handle, cublasOperation_t trans_a, cublasOperation_t trans_b, Int m, Int n, Int k,      \
      const void* alpha, const void* a, cudaDataType a_type, Int lda, const void* b, cudaDataType b_type,    \
      Int ldb, const void* beta, void* c, cudaDataType c_type, Int ldc, cublasComputeType_t compute,         \
      cublasGemmAlgo_t algorithm) {                                                                          \
    Gemm gemm{trans_a, trans_b, m, n, k, alpha, {a, a_type, lda}, {b, b_type, ldb}, beta, {c, c_type, ldc}}; \
    gemm.compute = compute;                                                                                  \
    gemm.algorithm = algorithm;                                                                              \
    return serve(gemm, handle, trans_a, trans_b, m, n, k, alpha, a, a_type, lda, b, b_type, ldb, beta, c,    \
                 c_type, ldc, compute, algorithm);                                                           \
  }

#define TW_STRIDED_GEMM_EX(routine, Int, ...)                                                              \
  TW_EXPORT cublasStatus_t routine(                                                                        \
      cublasHandle_t handle, cublasOperation_t trans_a, cublasOperation_t trans_b, Int m, Int n, Int k,    \
      const void* alpha, const void* a, cudaDataType a_type, Int lda, long long stride_a, const void* b,   \
      cudaDataType b_type, Int ldb, long long stride_b, const void* beta, void* c, cudaDataType c_type,    \
      Int ldc, long long stride_c, Int batch, cublasComputeType_t compute, cublasGemmAlgo_t algorithm) {   \
    const Operand first{a, a_type, lda, stride_a};                                                         \
    const Operand second{b, b_type, ldb, stride_b};                                                        \
    const Operand result{c, c_type, ldc, stride_c};                                                        \
    const Gemm gemm{trans_a, trans_b, m,      n,     k,     alpha,   first,                                \
                    second,  beta,    result, batch, false, compute, algorithm};                           \
    return serve(gemm, handle, trans_a, trans_b, m, n, k, alpha, a, a_type, lda, stride_a, b, b_type, ldb, \
                 stride_b, beta, c, c_type, ldc, stride_c, batch, compute, algorithm);                     \
  }

#define TW_BATCHED_GEMM_EX(routine, Int, ...)                                                             \
  TW_EXPORT cublasStatus_t routine(                                                                       \
      cublasHandle_t handle, cublasOperation_t trans_a, cublasOperation_t trans_b, Int m, Int n, Int k,   \
      const void* alpha, const void* const* a, cudaDataType a_type, Int lda, const void* const* b,        \
      cudaDataType b_type, Int ldb, const void* beta, void* const* c, cudaDataType c_type, Int ldc,       \
      Int batch, cublasComputeType_t compute, cublasGemmAlgo_t algorithm) {                               \
    const Operand first{a, a_type, lda};                                                                  \
    const Operand second{b, b_type, ldb};                                                                 \
    const Operand result{c, c_type, ldc};                                                                 \
    const Gemm gemm{trans_a, trans_b, m,      n,     k,    alpha,   first,                                \
                    second,  beta,    result, batch, true, compute, algorithm};                           \
    return serve(gemm, handle, trans_a, trans_b, m, n, k, alpha, a, a_type, lda, b, b_type, ldb, beta, c, \
                 c_type, ldc, batch, compute, algorithm);                                                 \
  }
// NOLINTEND(bugprone-macro-parentheses)

namespace tw::cublas {

/// For matrices that do not go with the routine's scalars. cuBLAS will say so.
constexpr cublasComputeType_t kNeverTaken = CUBLAS_COMPUTE_32F_PEDANTIC;

TW_BOTH_WIDTHS(TW_REAL_GEMM_EX, cublasSgemmEx, float)
TW_BOTH_WIDTHS(TW_COMPLEX_GEMM_EX, cublasCgemmEx, Math::full)
TW_BOTH_WIDTHS(TW_COMPLEX_GEMM_EX, cublasCgemm3mEx, Math::three_m)
TW_BOTH_WIDTHS(TW_GEMM_EX, cublasGemmEx, )
TW_BOTH_WIDTHS(TW_STRIDED_GEMM_EX, cublasGemmStridedBatchedEx, )
TW_BOTH_WIDTHS(TW_BATCHED_GEMM_EX, cublasGemmBatchedEx, )

}  // namespace tw::cublas
