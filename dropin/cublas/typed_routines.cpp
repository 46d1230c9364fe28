// The GEMMs that cuBLAS has once for each of its four types. The header's declarations check the signatures.
#include "cublas/entry.hpp"

// NOLINTBEGIN(bugprone-macro-parentheses): they take types
#define TW_SINGLE_GEMM(routine, Int, T, products)                                                            \
  TW_EXPORT cublasStatus_t routine(cublasHandle_t handle, cublasOperation_t trans_a,                         \
                                   cublasOperation_t trans_b, Int m, Int n, Int k, const T* alpha,           \
                                   const T* a, Int lda, const T* b, Int ldb, const T* beta, T* c, Int ldc) { \
    const Operand first{a, kTypeOf<T>, lda};                                                                 \
    const Operand second{b, kTypeOf<T>, ldb};                                                                \
    Gemm gemm{trans_a, trans_b, m, n, k, alpha, first, second, beta, {c, kTypeOf<T>, ldc}};                  \
    gemm.math = products;                                                                                    \
    return serve(gemm, handle, trans_a, trans_b, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc);              \
  }

#define TW_STRIDED_GEMM(routine, Int, T, products)                                                           \
  TW_EXPORT cublasStatus_t routine(                                                                          \
      cublasHandle_t handle, cublasOperation_t trans_a, cublasOperation_t trans_b, Int m, Int n, Int k,      \
      const T* alpha, const T* a, Int lda, long long stride_a, const T* b, Int ldb, long long stride_b,      \
      const T* beta, T* c, Int ldc, long long stride_c, Int batch) {                                         \
    const Operand first{a, kTypeOf<T>, lda, stride_a};                                                       \
    const Operand second{b, kTypeOf<T>, ldb, stride_b};                                                      \
    Gemm gemm{trans_a, trans_b, m, n, k, alpha, first, second, beta, {c, kTypeOf<T>, ldc, stride_c}, batch}; \
    gemm.math = products;                                                                                    \
    return serve(gemm, handle, trans_a, trans_b, m, n, k, alpha, a, lda, stride_a, b, ldb, stride_b, beta,   \
                 c, ldc, stride_c, batch);                                                                   \
  }

#define TW_BATCHED_GEMM(routine, Int, T, products)                                                        \
  TW_EXPORT cublasStatus_t routine(cublasHandle_t handle, cublasOperation_t trans_a,                      \
                                   cublasOperation_t trans_b, Int m, Int n, Int k, const T* alpha,        \
                                   const T* const* a, Int lda, const T* const* b, Int ldb, const T* beta, \
                                   T* const* c, Int ldc, Int batch) {                                     \
    const Operand first{a, kTypeOf<T>, lda};                                                              \
    const Operand second{b, kTypeOf<T>, ldb};                                                             \
    Gemm gemm{trans_a, trans_b, m, n, k, alpha, first, second, beta, {c, kTypeOf<T>, ldc}, batch, true};  \
    gemm.math = products;                                                                                 \
    return serve(gemm, handle, trans_a, trans_b, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc, batch);    \
  }
// NOLINTEND(bugprone-macro-parentheses)

namespace tw::cublas {

TW_EACH_TYPE(TW_SINGLE_GEMM, gemm_v2, Math::full)
TW_EACH_TYPE(TW_STRIDED_GEMM, gemmStridedBatched, Math::full)
TW_EACH_TYPE(TW_BATCHED_GEMM, gemmBatched, Math::full)

TW_COMPLEX_TYPES(TW_SINGLE_GEMM, gemm3m, Math::three_m)
TW_BOTH_WIDTHS(TW_STRIDED_GEMM, cublasCgemm3mStridedBatched, cuComplex, Math::three_m)
TW_BOTH_WIDTHS(TW_BATCHED_GEMM, cublasCgemm3mBatched, cuComplex, Math::three_m)

}  // namespace tw::cublas
