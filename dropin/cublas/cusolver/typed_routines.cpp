// Cholesky and LU, which cuSOLVER has once for each of its four types. The header's declarations check the
// signatures.
#include "cublas/cusolver/entry.hpp"

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define TW_SINGLE_POTRF(routine, T)                                                                          \
  TW_EXPORT cusolverStatus_t routine(cusolverDnHandle_t handle, cublasFillMode_t uplo, int n, T* a, int lda, \
                                     T* work, int lwork, int* info) {                                        \
    const Lapack potrf{                                                                                      \
        .op = Op::potrf, .uplo = uplo, .m = n, .n = n, .a = {a, kTypeOf<T>, lda}, .info = info};             \
    const auto lend = TW_LEND_WORK(routine, uplo, n, a, lda, needed);                                        \
    return serve_solver(potrf, lend, handle, uplo, n, a, lda, work, lwork, info);                            \
  }

#define TW_SINGLE_POTRS(routine, T)                                                                     \
  TW_EXPORT cusolverStatus_t routine(cusolverDnHandle_t handle, cublasFillMode_t uplo, int n, int nrhs, \
                                     const T* a, int lda, T* b, int ldb, int* info) {                   \
    const Lapack potrs{.op = Op::potrs,                                                                 \
                       .uplo = uplo,                                                                    \
                       .m = n,                                                                          \
                       .n = nrhs,                                                                       \
                       .a = {a, kTypeOf<T>, lda},                                                       \
                       .b = {b, kTypeOf<T>, ldb},                                                       \
                       .info = info};                                                                   \
    return serve_solver(potrs, no_workspace, handle, uplo, n, nrhs, a, lda, b, ldb, info);              \
  }

#define TW_BATCHED_POTRF(routine, T)                                                                 \
  TW_EXPORT cusolverStatus_t routine(cusolverDnHandle_t handle, cublasFillMode_t uplo, int n, T** a, \
                                     int lda, int* info, int batch) {                                \
    const Lapack potrf{.op = Op::potrf,                                                              \
                       .uplo = uplo,                                                                 \
                       .m = n,                                                                       \
                       .n = n,                                                                       \
                       .a = {a, kTypeOf<T>, lda},                                                    \
                       .info = info,                                                                 \
                       .batch = batch,                                                               \
                       .tables = true};                                                              \
    return serve_solver(potrf, no_workspace, handle, uplo, n, a, lda, info, batch);                  \
  }

#define TW_BATCHED_POTRS(routine, T)                                                                    \
  TW_EXPORT cusolverStatus_t routine(cusolverDnHandle_t handle, cublasFillMode_t uplo, int n, int nrhs, \
                                     T** a, int lda, T** b, int ldb, int* info, int batch) {            \
    const Lapack potrs{.op = Op::potrs,                                                                 \
                       .uplo = uplo,                                                                    \
                       .m = n,                                                                          \
                       .n = nrhs,                                                                       \
                       .a = {a, kTypeOf<T>, lda},                                                       \
                       .b = {b, kTypeOf<T>, ldb},                                                       \
                       .info = info,                                                                    \
                       .batch = batch,                                                                  \
                       .tables = true};                                                                 \
    return serve_solver(potrs, no_workspace, handle, uplo, n, nrhs, a, lda, b, ldb, info, batch);       \
  }

// This one is not told the size of its workspace.
#define TW_SINGLE_GETRF(routine, T)                                                                     \
  TW_EXPORT cusolverStatus_t routine(cusolverDnHandle_t handle, int m, int n, T* a, int lda, T* work,   \
                                     int* pivots, int* info) {                                          \
    const Lapack getrf{                                                                                 \
        .op = Op::getrf, .m = m, .n = n, .a = {a, kTypeOf<T>, lda}, .pivots = pivots, .info = info};    \
    const auto lend = [&](const dropin::Target& target) {                                               \
      int needed = 0;                                                                                   \
      const auto query = call(TW_SIBLING(target, routine##_bufferSize), handle, m, n, a, lda, &needed); \
      return workspace_of(query, sizeof(T) * needed, {work, sizeof(T) * std::max(needed, 0)});          \
    };                                                                                                  \
    return serve_solver(getrf, lend, handle, m, n, a, lda, work, pivots, info);                         \
  }

#define TW_SINGLE_GETRS(routine, T)                                                                       \
  TW_EXPORT cusolverStatus_t routine(cusolverDnHandle_t handle, cublasOperation_t trans, int n, int nrhs, \
                                     const T* a, int lda, const int* pivots, T* b, int ldb, int* info) {  \
    const Lapack getrs{.op = Op::getrs,                                                                   \
                       .trans = trans,                                                                    \
                       .m = n,                                                                            \
                       .n = nrhs,                                                                         \
                       .a = {a, kTypeOf<T>, lda},                                                         \
                       .b = {b, kTypeOf<T>, ldb},                                                         \
                       .pivots = pivots,                                                                  \
                       .info = info};                                                                     \
    return serve_solver(getrs, no_workspace, handle, trans, n, nrhs, a, lda, pivots, b, ldb, info);       \
  }
// NOLINTEND(bugprone-macro-parentheses)

namespace tw::cublas {

TW_SINGLE_POTRF(cusolverDnSpotrf, float)
TW_SINGLE_POTRF(cusolverDnDpotrf, double)
TW_SINGLE_POTRF(cusolverDnCpotrf, cuComplex)
TW_SINGLE_POTRF(cusolverDnZpotrf, cuDoubleComplex)

TW_SINGLE_POTRS(cusolverDnSpotrs, float)
TW_SINGLE_POTRS(cusolverDnDpotrs, double)
TW_SINGLE_POTRS(cusolverDnCpotrs, cuComplex)
TW_SINGLE_POTRS(cusolverDnZpotrs, cuDoubleComplex)

TW_BATCHED_POTRF(cusolverDnSpotrfBatched, float)
TW_BATCHED_POTRF(cusolverDnDpotrfBatched, double)
TW_BATCHED_POTRF(cusolverDnCpotrfBatched, cuComplex)
TW_BATCHED_POTRF(cusolverDnZpotrfBatched, cuDoubleComplex)

TW_BATCHED_POTRS(cusolverDnSpotrsBatched, float)
TW_BATCHED_POTRS(cusolverDnDpotrsBatched, double)
TW_BATCHED_POTRS(cusolverDnCpotrsBatched, cuComplex)
TW_BATCHED_POTRS(cusolverDnZpotrsBatched, cuDoubleComplex)

TW_SINGLE_GETRF(cusolverDnSgetrf, float)
TW_SINGLE_GETRF(cusolverDnDgetrf, double)
TW_SINGLE_GETRF(cusolverDnCgetrf, cuComplex)
TW_SINGLE_GETRF(cusolverDnZgetrf, cuDoubleComplex)

TW_SINGLE_GETRS(cusolverDnSgetrs, float)
TW_SINGLE_GETRS(cusolverDnDgetrs, double)
TW_SINGLE_GETRS(cusolverDnCgetrs, cuComplex)
TW_SINGLE_GETRS(cusolverDnZgetrs, cuDoubleComplex)

}  // namespace tw::cublas
