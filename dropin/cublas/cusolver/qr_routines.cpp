// cuSOLVER's QR, and the routines that form and apply its Q. The header's declarations check the signatures.
#include "cublas/cusolver/entry.hpp"

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define TW_SINGLE_GEQRF(routine, T)                                                                          \
  TW_EXPORT cusolverStatus_t routine(cusolverDnHandle_t handle, int m, int n, T* a, int lda, T* tau,         \
                                     T* work, int lwork, int* info) {                                        \
    const Lapack geqrf{                                                                                      \
        .op = Op::geqrf, .m = m, .n = n, .a = {a, kTypeOf<T>, lda}, .tau = {tau, kTypeOf<T>}, .info = info}; \
    const auto lend = TW_LEND_WORK(routine, m, n, a, lda, needed);                                           \
    return serve_solver(geqrf, lend, handle, m, n, a, lda, tau, work, lwork, info);                          \
  }

#define TW_SINGLE_ORGQR(routine, T)                                                                 \
  TW_EXPORT cusolverStatus_t routine(cusolverDnHandle_t handle, int m, int n, int k, T* a, int lda, \
                                     const T* tau, T* work, int lwork, int* info) {                 \
    const Lapack orgqr{.op = Op::orgqr,                                                             \
                       .m = m,                                                                      \
                       .n = n,                                                                      \
                       .k = k,                                                                      \
                       .a = {a, kTypeOf<T>, lda},                                                   \
                       .tau = {tau, kTypeOf<T>},                                                    \
                       .info = info};                                                               \
    const auto lend = TW_LEND_WORK(routine, m, n, k, a, lda, tau, needed);                          \
    return serve_solver(orgqr, lend, handle, m, n, k, a, lda, tau, work, lwork, info);              \
  }

#define TW_SINGLE_ORMQR(routine, T)                                                                         \
  TW_EXPORT cusolverStatus_t routine(cusolverDnHandle_t handle, cublasSideMode_t side,                      \
                                     cublasOperation_t trans, int m, int n, int k, const T* a, int lda,     \
                                     const T* tau, T* c, int ldc, T* work, int lwork, int* info) {          \
    const Lapack ormqr{.op = Op::ormqr,                                                                     \
                       .side = side,                                                                        \
                       .trans = trans,                                                                      \
                       .m = m,                                                                              \
                       .n = n,                                                                              \
                       .k = k,                                                                              \
                       .a = {a, kTypeOf<T>, lda},                                                           \
                       .b = {c, kTypeOf<T>, ldc},                                                           \
                       .tau = {tau, kTypeOf<T>},                                                            \
                       .info = info};                                                                       \
    const auto lend = TW_LEND_WORK(routine, side, trans, m, n, k, a, lda, tau, c, ldc, needed);             \
    return serve_solver(ormqr, lend, handle, side, trans, m, n, k, a, lda, tau, c, ldc, work, lwork, info); \
  }
// NOLINTEND(bugprone-macro-parentheses)

namespace tw::cublas {

TW_SINGLE_GEQRF(cusolverDnSgeqrf, float)
TW_SINGLE_GEQRF(cusolverDnDgeqrf, double)
TW_SINGLE_GEQRF(cusolverDnCgeqrf, cuComplex)
TW_SINGLE_GEQRF(cusolverDnZgeqrf, cuDoubleComplex)

TW_SINGLE_ORGQR(cusolverDnSorgqr, float)
TW_SINGLE_ORGQR(cusolverDnDorgqr, double)
TW_SINGLE_ORGQR(cusolverDnCungqr, cuComplex)
TW_SINGLE_ORGQR(cusolverDnZungqr, cuDoubleComplex)

TW_SINGLE_ORMQR(cusolverDnSormqr, float)
TW_SINGLE_ORMQR(cusolverDnDormqr, double)
TW_SINGLE_ORMQR(cusolverDnCunmqr, cuComplex)
TW_SINGLE_ORMQR(cusolverDnZunmqr, cuDoubleComplex)

TW_EXPORT cusolverStatus_t cusolverDnXgeqrf(cusolverDnHandle_t handle, cusolverDnParams_t params,
                                            std::int64_t m, std::int64_t n, cudaDataType type, void* a,
                                            std::int64_t lda, cudaDataType tau_type, void* tau,
                                            cudaDataType compute, void* work, std::size_t work_bytes,
                                            void* host_work, std::size_t host_bytes, int* info) {
  const Lapack geqrf{.op = Op::geqrf,
                     .m = m,
                     .n = n,
                     .a = {a, type, lda},
                     .tau = {tau, tau_type},
                     .info = info,
                     .compute = compute};
  const auto lend = [&](const dropin::Target& target) {
    const auto ask = [&](auto... sizes) {
      return call(TW_SIBLING(target, cusolverDnXgeqrf_bufferSize), handle, params, m, n, type, a, lda,
                  tau_type, tau, compute, sizes...);
    };
    return workspaces_of(ask, {work, work_bytes}, {host_work, host_bytes});
  };
  return serve_solver(geqrf, lend, handle, params, m, n, type, a, lda, tau_type, tau, compute, work,
                      work_bytes, host_work, host_bytes, info);
}

}  // namespace tw::cublas
