// cuBLAS's LU and QR for batches. The header's declarations check the signatures.
#include "cublas/entry.hpp"

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define TW_BATCHED_GETRF(routine, T)                                                                \
  TW_EXPORT cublasStatus_t routine(cublasHandle_t handle, int n, T* const* a, int lda, int* pivots, \
                                   int* info, int batch) {                                          \
    const Lapack getrf{.op = Op::getrf,                                                             \
                       .m = n,                                                                      \
                       .n = n,                                                                      \
                       .a = {a, kTypeOf<T>, lda},                                                   \
                       .pivots = pivots,                                                            \
                       .info = info,                                                                \
                       .batch = batch,                                                              \
                       .tables = true};                                                             \
    return serve(getrf, handle, n, a, lda, pivots, info, batch);                                    \
  }

#define TW_BATCHED_GETRS(routine, T)                                                                    \
  TW_EXPORT cublasStatus_t routine(cublasHandle_t handle, cublasOperation_t trans, int n, int nrhs,     \
                                   const T* const* a, int lda, const int* pivots, T* const* b, int ldb, \
                                   int* info, int batch) {                                              \
    const Lapack getrs{.op = Op::getrs,                                                                 \
                       .trans = trans,                                                                  \
                       .m = n,                                                                          \
                       .n = nrhs,                                                                       \
                       .a = {a, kTypeOf<T>, lda},                                                       \
                       .b = {b, kTypeOf<T>, ldb},                                                       \
                       .pivots = pivots,                                                                \
                       .info = info,                                                                    \
                       .batch = batch,                                                                  \
                       .tables = true};                                                                 \
    return serve(getrs, handle, trans, n, nrhs, a, lda, pivots, b, ldb, info, batch);                   \
  }

#define TW_BATCHED_GETRI(routine, T)                                                                \
  TW_EXPORT cublasStatus_t routine(cublasHandle_t handle, int n, const T* const* a, int lda,        \
                                   const int* pivots, T* const* c, int ldc, int* info, int batch) { \
    const Lapack getri{.op = Op::getri,                                                             \
                       .m = n,                                                                      \
                       .n = n,                                                                      \
                       .a = {a, kTypeOf<T>, lda},                                                   \
                       .b = {c, kTypeOf<T>, ldc},                                                   \
                       .pivots = pivots,                                                            \
                       .info = info,                                                                \
                       .batch = batch,                                                              \
                       .tables = true};                                                             \
    return serve(getri, handle, n, a, lda, pivots, c, ldc, info, batch);                            \
  }

#define TW_BATCHED_MATINV(routine, T)                                                                     \
  TW_EXPORT cublasStatus_t routine(cublasHandle_t handle, int n, const T* const* a, int lda, T* const* c, \
                                   int ldc, int* info, int batch) {                                       \
    const Lapack matinv{.op = Op::matinv,                                                                 \
                        .m = n,                                                                           \
                        .n = n,                                                                           \
                        .a = {a, kTypeOf<T>, lda},                                                        \
                        .b = {c, kTypeOf<T>, ldc},                                                        \
                        .info = info,                                                                     \
                        .batch = batch,                                                                   \
                        .tables = true};                                                                  \
    return serve(matinv, handle, n, a, lda, c, ldc, info, batch);                                         \
  }

#define TW_BATCHED_GEQRF(routine, T)                                                                         \
  TW_EXPORT cublasStatus_t routine(cublasHandle_t handle, int m, int n, T* const* a, int lda, T* const* tau, \
                                   int* info, int batch) {                                                   \
    const Lapack geqrf{.op = Op::geqrf,                                                                      \
                       .m = m,                                                                               \
                       .n = n,                                                                               \
                       .a = {a, kTypeOf<T>, lda},                                                            \
                       .tau = {tau, kTypeOf<T>},                                                             \
                       .info = info,                                                                         \
                       .batch = batch,                                                                       \
                       .tables = true};                                                                      \
    return serve(geqrf, handle, m, n, a, lda, tau, info, batch);                                             \
  }
// NOLINTEND(bugprone-macro-parentheses)

namespace tw::cublas {

TW_BATCHED_GETRF(cublasSgetrfBatched, float)
TW_BATCHED_GETRF(cublasDgetrfBatched, double)
TW_BATCHED_GETRF(cublasCgetrfBatched, cuComplex)
TW_BATCHED_GETRF(cublasZgetrfBatched, cuDoubleComplex)

TW_BATCHED_GETRS(cublasSgetrsBatched, float)
TW_BATCHED_GETRS(cublasDgetrsBatched, double)
TW_BATCHED_GETRS(cublasCgetrsBatched, cuComplex)
TW_BATCHED_GETRS(cublasZgetrsBatched, cuDoubleComplex)

TW_BATCHED_GETRI(cublasSgetriBatched, float)
TW_BATCHED_GETRI(cublasDgetriBatched, double)
TW_BATCHED_GETRI(cublasCgetriBatched, cuComplex)
TW_BATCHED_GETRI(cublasZgetriBatched, cuDoubleComplex)

TW_BATCHED_MATINV(cublasSmatinvBatched, float)
TW_BATCHED_MATINV(cublasDmatinvBatched, double)
TW_BATCHED_MATINV(cublasCmatinvBatched, cuComplex)
TW_BATCHED_MATINV(cublasZmatinvBatched, cuDoubleComplex)

TW_BATCHED_GEQRF(cublasSgeqrfBatched, float)
TW_BATCHED_GEQRF(cublasDgeqrfBatched, double)
TW_BATCHED_GEQRF(cublasCgeqrfBatched, cuComplex)
TW_BATCHED_GEQRF(cublasZgeqrfBatched, cuDoubleComplex)

}  // namespace tw::cublas
