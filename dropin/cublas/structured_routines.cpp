// Level 3 but for GEMM. The header's declarations check the signatures.
#include "cublas/entry.hpp"

// NOLINTBEGIN(bugprone-macro-parentheses): they take types
#define TW_SINGLE_TRSM(routine, Int, T, kOp)                                                            \
  TW_EXPORT cublasStatus_t routine(cublasHandle_t handle, cublasSideMode_t side, cublasFillMode_t uplo, \
                                   cublasOperation_t trans, cublasDiagType_t diag, Int m, Int n,        \
                                   const T* alpha, const T* a, Int lda, T* b, Int ldb) {                \
    const Structured trsm{                                                                              \
        kOp, side, uplo, trans, diag, m, n, 0, alpha, {a, kTypeOf<T>, lda}, {b, kTypeOf<T>, ldb}};      \
    return serve(trsm, handle, side, uplo, trans, diag, m, n, alpha, a, lda, b, ldb);                   \
  }

#define TW_BATCHED_TRSM(routine, Int, T, kOp)                                                           \
  TW_EXPORT cublasStatus_t routine(cublasHandle_t handle, cublasSideMode_t side, cublasFillMode_t uplo, \
                                   cublasOperation_t trans, cublasDiagType_t diag, Int m, Int n,        \
                                   const T* alpha, const T* const* a, Int lda, T* const* b, Int ldb,    \
                                   Int batch) {                                                         \
    Structured trsm{                                                                                    \
        kOp, side, uplo, trans, diag, m, n, 0, alpha, {a, kTypeOf<T>, lda}, {b, kTypeOf<T>, ldb}};      \
    trsm.batch = batch;                                                                                 \
    trsm.tables = true;                                                                                 \
    return serve(trsm, handle, side, uplo, trans, diag, m, n, alpha, a, lda, b, ldb, batch);            \
  }

#define TW_TRIANGULAR_PRODUCT(routine, Int, T, kOp)                                                     \
  TW_EXPORT cublasStatus_t routine(cublasHandle_t handle, cublasSideMode_t side, cublasFillMode_t uplo, \
                                   cublasOperation_t trans, cublasDiagType_t diag, Int m, Int n,        \
                                   const T* alpha, const T* a, Int lda, const T* b, Int ldb, T* c,      \
                                   Int ldc) {                                                           \
    Structured trmm{                                                                                    \
        kOp, side, uplo, trans, diag, m, n, 0, alpha, {a, kTypeOf<T>, lda}, {b, kTypeOf<T>, ldb}};      \
    trmm.c = {c, kTypeOf<T>, ldc};                                                                      \
    return serve(trmm, handle, side, uplo, trans, diag, m, n, alpha, a, lda, b, ldb, c, ldc);           \
  }

#define TW_SYMMETRIC_PRODUCT(routine, Int, T, kOp)                                                         \
  TW_EXPORT cublasStatus_t routine(cublasHandle_t handle, cublasSideMode_t side, cublasFillMode_t uplo,    \
                                   Int m, Int n, const T* alpha, const T* a, Int lda, const T* b, Int ldb, \
                                   const T* beta, T* c, Int ldc) {                                         \
    const Structured product{.op = kOp,                                                                    \
                             .side = side,                                                                 \
                             .uplo = uplo,                                                                 \
                             .m = m,                                                                       \
                             .n = n,                                                                       \
                             .alpha = alpha,                                                               \
                             .a = {a, kTypeOf<T>, lda},                                                    \
                             .b = {b, kTypeOf<T>, ldb},                                                    \
                             .beta = beta,                                                                 \
                             .c = {c, kTypeOf<T>, ldc}};                                                   \
    return serve(product, handle, side, uplo, m, n, alpha, a, lda, b, ldb, beta, c, ldc);                  \
  }

#define TW_RANK_K_UPDATE(routine, Int, T, kOp)                                                            \
  TW_EXPORT cublasStatus_t routine(cublasHandle_t handle, cublasFillMode_t uplo, cublasOperation_t trans, \
                                   Int n, Int k, const ScalarOf<kOp, T>* alpha, const T* a, Int lda,      \
                                   const ScalarOf<kOp, T>* beta, T* c, Int ldc) {                         \
    const Structured update{.op = kOp,                                                                    \
                            .uplo = uplo,                                                                 \
                            .trans = trans,                                                               \
                            .n = n,                                                                       \
                            .k = k,                                                                       \
                            .alpha = alpha,                                                               \
                            .a = {a, kTypeOf<T>, lda},                                                    \
                            .beta = beta,                                                                 \
                            .c = {c, kTypeOf<T>, ldc}};                                                   \
    return serve(update, handle, uplo, trans, n, k, alpha, a, lda, beta, c, ldc);                         \
  }

#define TW_RANK_2K_UPDATE(routine, Int, T, kOp)                                                            \
  TW_EXPORT cublasStatus_t routine(cublasHandle_t handle, cublasFillMode_t uplo, cublasOperation_t trans,  \
                                   Int n, Int k, const T* alpha, const T* a, Int lda, const T* b, Int ldb, \
                                   const ScalarOf<kOp, T>* beta, T* c, Int ldc) {                          \
    const Structured update{.op = kOp,                                                                     \
                            .uplo = uplo,                                                                  \
                            .trans = trans,                                                                \
                            .n = n,                                                                        \
                            .k = k,                                                                        \
                            .alpha = alpha,                                                                \
                            .a = {a, kTypeOf<T>, lda},                                                     \
                            .b = {b, kTypeOf<T>, ldb},                                                     \
                            .beta = beta,                                                                  \
                            .c = {c, kTypeOf<T>, ldc}};                                                    \
    return serve(update, handle, uplo, trans, n, k, alpha, a, lda, b, ldb, beta, c, ldc);                  \
  }
// NOLINTEND(bugprone-macro-parentheses)

namespace tw::cublas {

/// The Hermitian updates have real scalars.
template <Op op, class T>
using ScalarOf = std::conditional_t<op != Op::herk && op != Op::her2k, T,
                                    std::conditional_t<std::is_same_v<T, cuComplex>, float, double>>;

TW_EACH_TYPE(TW_SINGLE_TRSM, trsm_v2, Op::trsm)
TW_EACH_TYPE(TW_BATCHED_TRSM, trsmBatched, Op::trsm)
TW_EACH_TYPE(TW_TRIANGULAR_PRODUCT, trmm_v2, Op::trmm)
TW_EACH_TYPE(TW_SYMMETRIC_PRODUCT, symm_v2, Op::symm)
TW_EACH_TYPE(TW_RANK_K_UPDATE, syrk_v2, Op::syrk)
TW_EACH_TYPE(TW_RANK_2K_UPDATE, syr2k_v2, Op::syr2k)
TW_COMPLEX_TYPES(TW_SYMMETRIC_PRODUCT, hemm_v2, Op::hemm)
TW_COMPLEX_TYPES(TW_RANK_K_UPDATE, herk_v2, Op::herk)
TW_COMPLEX_TYPES(TW_RANK_2K_UPDATE, her2k_v2, Op::her2k)

}  // namespace tw::cublas
