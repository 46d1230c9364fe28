// cuSOLVER's routines for the eigenvalues of a symmetric or Hermitian matrix. The header's declarations check
// the signatures.
#include "cublas/cusolver/jacobi.hpp"

namespace tw::cublas {
namespace {

Spectral syev_of(Driver driver, cusolverEigMode_t jobz, cublasFillMode_t uplo, Index n, Operand a,
                 Operand values, int* info, Index batch = 1) {
  return {.op = Op::syev,
          .driver = driver,
          .jobs = jobs_from(jobz),
          .uplo = uplo,
          .m = n,
          .n = n,
          .a = a,
          .values = values,
          .info = info,
          .batch = batch};
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): T and Real are types
#define TW_SYEVD(routine, T, Real)                                                                  \
  TW_EXPORT cusolverStatus_t routine(cusolverDnHandle_t handle, cusolverEigMode_t jobz,             \
                                     cublasFillMode_t uplo, int n, T* a, int lda, Real* w, T* work, \
                                     int lwork, int* info) {                                        \
    const Spectral syev =                                                                           \
        syev_of(Driver::standard, jobz, uplo, n, {a, kTypeOf<T>, lda}, {w, kTypeOf<Real>}, info);   \
    const auto lend = TW_LEND_WORK(routine, jobz, uplo, n, a, lda, w, needed);                      \
    return serve_solver(syev, lend, handle, jobz, uplo, n, a, lda, w, work, lwork, info);           \
  }

#define TW_SYEVJ(routine, T, Real)                                                                        \
  TW_EXPORT cusolverStatus_t routine(cusolverDnHandle_t handle, cusolverEigMode_t jobz,                   \
                                     cublasFillMode_t uplo, int n, T* a, int lda, Real* w, T* work,       \
                                     int lwork, int* info, syevjInfo_t params) {                          \
    const Spectral syev =                                                                                 \
        syev_of(Driver::jacobi, jobz, uplo, n, {a, kTypeOf<T>, lda}, {w, kTypeOf<Real>}, info);           \
    const auto lend = TW_LEND_WORK(routine, jobz, uplo, n, a, lda, w, needed, params);                    \
    return serve_jacobi(syev, params, lend, handle, jobz, uplo, n, a, lda, w, work, lwork, info, params); \
  }

#define TW_BATCHED_SYEVJ(routine, T, Real)                                                               \
  TW_EXPORT cusolverStatus_t routine(cusolverDnHandle_t handle, cusolverEigMode_t jobz,                  \
                                     cublasFillMode_t uplo, int n, T* a, int lda, Real* w, T* work,      \
                                     int lwork, int* info, syevjInfo_t params, int batch) {              \
    const Spectral syev = syev_of(Driver::jacobi_batched, jobz, uplo, n, {a, kTypeOf<T>, lda},           \
                                  {w, kTypeOf<Real>}, info, batch);                                      \
    const auto lend = TW_LEND_WORK(routine, jobz, uplo, n, a, lda, w, needed, params, batch);            \
    return serve_jacobi(syev, params, lend, handle, jobz, uplo, n, a, lda, w, work, lwork, info, params, \
                        batch);                                                                          \
  }
// NOLINTEND(bugprone-macro-parentheses)

TW_SYEVD(cusolverDnSsyevd, float, float)
TW_SYEVD(cusolverDnDsyevd, double, double)
TW_SYEVD(cusolverDnCheevd, cuComplex, float)
TW_SYEVD(cusolverDnZheevd, cuDoubleComplex, double)

TW_SYEVJ(cusolverDnSsyevj, float, float)
TW_SYEVJ(cusolverDnDsyevj, double, double)
TW_SYEVJ(cusolverDnCheevj, cuComplex, float)
TW_SYEVJ(cusolverDnZheevj, cuDoubleComplex, double)

TW_BATCHED_SYEVJ(cusolverDnSsyevjBatched, float, float)
TW_BATCHED_SYEVJ(cusolverDnDsyevjBatched, double, double)
TW_BATCHED_SYEVJ(cusolverDnCheevjBatched, cuComplex, float)
TW_BATCHED_SYEVJ(cusolverDnZheevjBatched, cuDoubleComplex, double)

TW_EXPORT cusolverStatus_t cusolverDnXsyevd(cusolverDnHandle_t handle, cusolverDnParams_t params,
                                            cusolverEigMode_t jobz, cublasFillMode_t uplo, std::int64_t n,
                                            cudaDataType type, void* a, std::int64_t lda, cudaDataType w_type,
                                            void* w, cudaDataType compute, void* work, std::size_t work_bytes,
                                            void* host_work, std::size_t host_bytes, int* info) {
  Spectral syev = syev_of(Driver::standard, jobz, uplo, n, {a, type, lda}, {w, w_type}, info);
  syev.compute = compute;
  const auto lend = [&](const dropin::Target& target) {
    const auto ask = [&](auto... sizes) {
      return call(TW_SIBLING(target, cusolverDnXsyevd_bufferSize), handle, params, jobz, uplo, n, type, a,
                  lda, w_type, w, compute, sizes...);
    };
    return workspaces_of(ask, {work, work_bytes}, {host_work, host_bytes});
  };
  return serve_solver(syev, lend, handle, params, jobz, uplo, n, type, a, lda, w_type, w, compute, work,
                      work_bytes, host_work, host_bytes, info);
}

#if CUSOLVER_VERSION >= 11701
TW_EXPORT cusolverStatus_t cusolverDnXsyevBatched(cusolverDnHandle_t handle, cusolverDnParams_t params,
                                                  cusolverEigMode_t jobz, cublasFillMode_t uplo,
                                                  std::int64_t n, cudaDataType type, void* a,
                                                  std::int64_t lda, cudaDataType w_type, void* w,
                                                  cudaDataType compute, void* work, std::size_t work_bytes,
                                                  void* host_work, std::size_t host_bytes, int* info,
                                                  std::int64_t batch) {
  Spectral syev = syev_of(Driver::standard, jobz, uplo, n, {a, type, lda}, {w, w_type}, info, batch);
  syev.compute = compute;
  const auto lend = [&](const dropin::Target& target) {
    constexpr int kThisFunction = 2;  // CUSOLVERDN_SYEVBATCHED, which older headers lack
    if (has_chosen_algorithm(params, kThisFunction)) return Placement{.refusal = kChosenAlgorithm};
    const auto ask = [&](auto... sizes) {
      return call(TW_SIBLING(target, cusolverDnXsyevBatched_bufferSize), handle, params, jobz, uplo, n, type,
                  a, lda, w_type, w, compute, sizes..., batch);
    };
    return workspaces_of(ask, {work, work_bytes}, {host_work, host_bytes});
  };
  return serve_solver(syev, lend, handle, params, jobz, uplo, n, type, a, lda, w_type, w, compute, work,
                      work_bytes, host_work, host_bytes, info, batch);
}
#endif

}  // namespace tw::cublas
