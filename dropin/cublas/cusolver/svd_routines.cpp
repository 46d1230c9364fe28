// cuSOLVER's singular value decompositions. The header's declarations check the signatures.
#include "cublas/cusolver/jacobi.hpp"

// NOLINTBEGIN(bugprone-macro-parentheses): T and Real are types
// `rwork` tells how far an iteration got that did not converge. We have no such figures, and leave it alone.
#define TW_SINGLE_GESVD(routine, T, Real)                                                                    \
  TW_EXPORT cusolverStatus_t routine(cusolverDnHandle_t handle, signed char jobu, signed char jobvt, int m,  \
                                     int n, T* a, int lda, Real* s, T* u, int ldu, T* vt, int ldvt, T* work, \
                                     int lwork, Real* rwork, int* info) {                                    \
    const Spectral gesvd{.op = Op::gesvd,                                                                    \
                         .jobs = {jobu, jobvt},                                                              \
                         .m = m,                                                                             \
                         .n = n,                                                                             \
                         .a = {a, kTypeOf<T>, lda},                                                          \
                         .values = {s, kTypeOf<Real>},                                                       \
                         .u = {u, kTypeOf<T>, ldu},                                                          \
                         .v = {vt, kTypeOf<T>, ldvt},                                                        \
                         .info = info};                                                                      \
    const auto lend = TW_LEND_WORK(routine, m, n, needed);                                                   \
    return serve_solver(gesvd, lend, handle, jobu, jobvt, m, n, a, lda, s, u, ldu, vt, ldvt, work, lwork,    \
                        rwork, info);                                                                        \
  }

#define TW_SINGLE_GESVDJ(routine, T, Real)                                                                 \
  TW_EXPORT cusolverStatus_t routine(cusolverDnHandle_t handle, cusolverEigMode_t jobz, int econ, int m,   \
                                     int n, T* a, int lda, Real* s, T* u, int ldu, T* v, int ldv, T* work, \
                                     int lwork, int* info, gesvdjInfo_t params) {                          \
    const Spectral gesvd{.op = Op::gesvd,                                                                  \
                         .driver = Driver::jacobi,                                                         \
                         .jobs = jobs_from(jobz, econ),                                                    \
                         .m = m,                                                                           \
                         .n = n,                                                                           \
                         .a = {a, kTypeOf<T>, lda},                                                        \
                         .values = {s, kTypeOf<Real>},                                                     \
                         .u = {u, kTypeOf<T>, ldu},                                                        \
                         .v = {v, kTypeOf<T>, ldv},                                                        \
                         .info = info};                                                                    \
    const auto lend = TW_LEND_WORK(routine, jobz, econ, m, n, a, lda, s, u, ldu, v, ldv, needed, params);  \
    return serve_jacobi(gesvd, params, lend, handle, jobz, econ, m, n, a, lda, s, u, ldu, v, ldv, work,    \
                        lwork, info, params);                                                              \
  }

#define TW_BATCHED_GESVDJ(routine, T, Real)                                                                 \
  TW_EXPORT cusolverStatus_t routine(cusolverDnHandle_t handle, cusolverEigMode_t jobz, int m, int n, T* a, \
                                     int lda, Real* s, T* u, int ldu, T* v, int ldv, T* work, int lwork,    \
                                     int* info, gesvdjInfo_t params, int batch) {                           \
    const Spectral gesvd{.op = Op::gesvd,                                                                   \
                         .driver = Driver::jacobi_batched,                                                  \
                         .jobs = jobs_from(jobz, /*economy=*/0),                                            \
                         .m = m,                                                                            \
                         .n = n,                                                                            \
                         .a = {a, kTypeOf<T>, lda},                                                         \
                         .values = {s, kTypeOf<Real>},                                                      \
                         .u = {u, kTypeOf<T>, ldu},                                                         \
                         .v = {v, kTypeOf<T>, ldv},                                                         \
                         .info = info,                                                                      \
                         .batch = batch};                                                                   \
    const auto lend = TW_LEND_WORK(routine, jobz, m, n, a, lda, s, u, ldu, v, ldv, needed, params, batch);  \
    return serve_jacobi(gesvd, params, lend, handle, jobz, m, n, a, lda, s, u, ldu, v, ldv, work, lwork,    \
                        info, params, batch);                                                               \
  }
// NOLINTEND(bugprone-macro-parentheses)

namespace tw::cublas {

TW_SINGLE_GESVD(cusolverDnSgesvd, float, float)
TW_SINGLE_GESVD(cusolverDnDgesvd, double, double)
TW_SINGLE_GESVD(cusolverDnCgesvd, cuComplex, float)
TW_SINGLE_GESVD(cusolverDnZgesvd, cuDoubleComplex, double)

TW_SINGLE_GESVDJ(cusolverDnSgesvdj, float, float)
TW_SINGLE_GESVDJ(cusolverDnDgesvdj, double, double)
TW_SINGLE_GESVDJ(cusolverDnCgesvdj, cuComplex, float)
TW_SINGLE_GESVDJ(cusolverDnZgesvdj, cuDoubleComplex, double)

TW_BATCHED_GESVDJ(cusolverDnSgesvdjBatched, float, float)
TW_BATCHED_GESVDJ(cusolverDnDgesvdjBatched, double, double)
TW_BATCHED_GESVDJ(cusolverDnCgesvdjBatched, cuComplex, float)
TW_BATCHED_GESVDJ(cusolverDnZgesvdjBatched, cuDoubleComplex, double)

TW_EXPORT cusolverStatus_t cusolverDnXgesvd(cusolverDnHandle_t handle, cusolverDnParams_t params,
                                            signed char jobu, signed char jobvt, std::int64_t m,
                                            std::int64_t n, cudaDataType type, void* a, std::int64_t lda,
                                            cudaDataType s_type, void* s, cudaDataType u_type, void* u,
                                            std::int64_t ldu, cudaDataType vt_type, void* vt,
                                            std::int64_t ldvt, cudaDataType compute, void* work,
                                            std::size_t work_bytes, void* host_work, std::size_t host_bytes,
                                            int* info) {
  const Spectral gesvd{.op = Op::gesvd,
                       .jobs = {jobu, jobvt},
                       .m = m,
                       .n = n,
                       .a = {a, type, lda},
                       .values = {s, s_type},
                       .u = {u, u_type, ldu},
                       .v = {vt, vt_type, ldvt},
                       .info = info,
                       .compute = compute};
  const auto lend = [&](const dropin::Target& target) {
    const auto ask = [&](auto... sizes) {
      return call(TW_SIBLING(target, cusolverDnXgesvd_bufferSize), handle, params, jobu, jobvt, m, n, type, a,
                  lda, s_type, s, u_type, u, ldu, vt_type, vt, ldvt, compute, sizes...);
    };
    return workspaces_of(ask, {work, work_bytes}, {host_work, host_bytes});
  };
  return serve_solver(gesvd, lend, handle, params, jobu, jobvt, m, n, type, a, lda, s_type, s, u_type, u, ldu,
                      vt_type, vt, ldvt, compute, work, work_bytes, host_work, host_bytes, info);
}

}  // namespace tw::cublas
