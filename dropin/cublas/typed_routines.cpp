// The routines that cuBLAS has once for each of its four types. The header's declarations check the
// signatures.
#include "cublas/entry.hpp"

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define TW_SINGLE_GEMM(routine, T)                                                                           \
  TW_EXPORT cublasStatus_t routine(cublasHandle_t handle, cublasOperation_t trans_a,                         \
                                   cublasOperation_t trans_b, int m, int n, int k, const T* alpha,           \
                                   const T* a, int lda, const T* b, int ldb, const T* beta, T* c, int ldc) { \
    const Gemm gemm{trans_a,                                                                                 \
                    trans_b,                                                                                 \
                    m,                                                                                       \
                    n,                                                                                       \
                    k,                                                                                       \
                    alpha,                                                                                   \
                    {a, kTypeOf<T>, lda},                                                                    \
                    {b, kTypeOf<T>, ldb},                                                                    \
                    beta,                                                                                    \
                    {c, kTypeOf<T>, ldc}};                                                                   \
    return serve(gemm, handle, trans_a, trans_b, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc);              \
  }

#define TW_STRIDED_GEMM(routine, T)                                                                        \
  TW_EXPORT cublasStatus_t routine(                                                                        \
      cublasHandle_t handle, cublasOperation_t trans_a, cublasOperation_t trans_b, int m, int n, int k,    \
      const T* alpha, const T* a, int lda, long long stride_a, const T* b, int ldb, long long stride_b,    \
      const T* beta, T* c, int ldc, long long stride_c, int batch) {                                       \
    const Operand first{a, kTypeOf<T>, lda, stride_a};                                                     \
    const Operand second{b, kTypeOf<T>, ldb, stride_b};                                                    \
    const Gemm gemm{trans_a, trans_b, m, n, k, alpha, first, second, beta, {c, kTypeOf<T>, ldc, stride_c}, \
                    batch};                                                                                \
    return serve(gemm, handle, trans_a, trans_b, m, n, k, alpha, a, lda, stride_a, b, ldb, stride_b, beta, \
                 c, ldc, stride_c, batch);                                                                 \
  }

#define TW_BATCHED_GEMM(routine, T)                                                                       \
  TW_EXPORT cublasStatus_t routine(cublasHandle_t handle, cublasOperation_t trans_a,                      \
                                   cublasOperation_t trans_b, int m, int n, int k, const T* alpha,        \
                                   const T* const* a, int lda, const T* const* b, int ldb, const T* beta, \
                                   T* const* c, int ldc, int batch) {                                     \
    const Operand first{a, kTypeOf<T>, lda};                                                              \
    const Operand second{b, kTypeOf<T>, ldb};                                                             \
    const Gemm gemm{                                                                                      \
        trans_a, trans_b, m, n, k, alpha, first, second, beta, {c, kTypeOf<T>, ldc}, batch, true};        \
    return serve(gemm, handle, trans_a, trans_b, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc, batch);    \
  }

#define TW_SINGLE_TRSM(routine, T)                                                                      \
  TW_EXPORT cublasStatus_t routine(cublasHandle_t handle, cublasSideMode_t side, cublasFillMode_t uplo, \
                                   cublasOperation_t trans, cublasDiagType_t diag, int m, int n,        \
                                   const T* alpha, const T* a, int lda, T* b, int ldb) {                \
    const Trsm trsm{side, uplo, trans, diag, m, n, alpha, {a, kTypeOf<T>, lda}, {b, kTypeOf<T>, ldb}};  \
    return serve(trsm, handle, side, uplo, trans, diag, m, n, alpha, a, lda, b, ldb);                   \
  }

#define TW_BATCHED_TRSM(routine, T)                                                                     \
  TW_EXPORT cublasStatus_t routine(cublasHandle_t handle, cublasSideMode_t side, cublasFillMode_t uplo, \
                                   cublasOperation_t trans, cublasDiagType_t diag, int m, int n,        \
                                   const T* alpha, const T* const* a, int lda, T* const* b, int ldb,    \
                                   int batch) {                                                         \
    const Trsm trsm{side,  uplo, trans, diag, m, n, alpha, {a, kTypeOf<T>, lda}, {b, kTypeOf<T>, ldb},  \
                    batch, true};                                                                       \
    return serve(trsm, handle, side, uplo, trans, diag, m, n, alpha, a, lda, b, ldb, batch);            \
  }
// NOLINTEND(bugprone-macro-parentheses)

namespace tw::cublas {

TW_SINGLE_GEMM(cublasSgemm_v2, float)
TW_SINGLE_GEMM(cublasDgemm_v2, double)
TW_SINGLE_GEMM(cublasCgemm_v2, cuComplex)
TW_SINGLE_GEMM(cublasZgemm_v2, cuDoubleComplex)

TW_STRIDED_GEMM(cublasSgemmStridedBatched, float)
TW_STRIDED_GEMM(cublasDgemmStridedBatched, double)
TW_STRIDED_GEMM(cublasCgemmStridedBatched, cuComplex)
TW_STRIDED_GEMM(cublasZgemmStridedBatched, cuDoubleComplex)

TW_BATCHED_GEMM(cublasSgemmBatched, float)
TW_BATCHED_GEMM(cublasDgemmBatched, double)
TW_BATCHED_GEMM(cublasCgemmBatched, cuComplex)
TW_BATCHED_GEMM(cublasZgemmBatched, cuDoubleComplex)

TW_SINGLE_TRSM(cublasStrsm_v2, float)
TW_SINGLE_TRSM(cublasDtrsm_v2, double)
TW_SINGLE_TRSM(cublasCtrsm_v2, cuComplex)
TW_SINGLE_TRSM(cublasZtrsm_v2, cuDoubleComplex)

TW_BATCHED_TRSM(cublasStrsmBatched, float)
TW_BATCHED_TRSM(cublasDtrsmBatched, double)
TW_BATCHED_TRSM(cublasCtrsmBatched, cuComplex)
TW_BATCHED_TRSM(cublasZtrsmBatched, cuDoubleComplex)

}  // namespace tw::cublas
