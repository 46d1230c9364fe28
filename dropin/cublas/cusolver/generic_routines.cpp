// The X routines of Cholesky and LU, which take their types as arguments and have 64-bit sizes and pivots.
#include "cublas/cusolver/entry.hpp"

namespace tw::cublas {

TW_EXPORT cusolverStatus_t cusolverDnXpotrf(cusolverDnHandle_t handle, cusolverDnParams_t params,
                                            cublasFillMode_t uplo, std::int64_t n, cudaDataType type, void* a,
                                            std::int64_t lda, cudaDataType compute, void* work,
                                            std::size_t work_bytes, void* host_work, std::size_t host_bytes,
                                            int* info) {
  const Lapack potrf{
      .op = Op::potrf, .uplo = uplo, .m = n, .n = n, .a = {a, type, lda}, .info = info, .compute = compute};
  const auto lend = [&](const dropin::Target& target) {
    if (has_chosen_algorithm(params, CUSOLVERDN_POTRF)) return Placement{.refusal = kChosenAlgorithm};
    const auto ask = [&](auto... sizes) {
      return call(TW_SIBLING(target, cusolverDnXpotrf_bufferSize), handle, params, uplo, n, type, a, lda,
                  compute, sizes...);
    };
    return workspaces_of(ask, {work, work_bytes}, {host_work, host_bytes});
  };
  return serve_solver(potrf, lend, handle, params, uplo, n, type, a, lda, compute, work, work_bytes,
                      host_work, host_bytes, info);
}

TW_EXPORT cusolverStatus_t cusolverDnXpotrs(cusolverDnHandle_t handle, cusolverDnParams_t params,
                                            cublasFillMode_t uplo, std::int64_t n, std::int64_t nrhs,
                                            cudaDataType a_type, const void* a, std::int64_t lda,
                                            cudaDataType b_type, void* b, std::int64_t ldb, int* info) {
  const Lapack potrs{.op = Op::potrs,
                     .uplo = uplo,
                     .m = n,
                     .n = nrhs,
                     .a = {a, a_type, lda},
                     .b = {b, b_type, ldb},
                     .info = info};
  return serve_solver(potrs, no_workspace, handle, params, uplo, n, nrhs, a_type, a, lda, b_type, b, ldb,
                      info);
}

TW_EXPORT cusolverStatus_t cusolverDnXgetrf(cusolverDnHandle_t handle, cusolverDnParams_t params,
                                            std::int64_t m, std::int64_t n, cudaDataType type, void* a,
                                            std::int64_t lda, std::int64_t* pivots, cudaDataType compute,
                                            void* work, std::size_t work_bytes, void* host_work,
                                            std::size_t host_bytes, int* info) {
  const Lapack getrf{.op = Op::getrf,
                     .m = m,
                     .n = n,
                     .a = {a, type, lda},
                     .pivots = pivots,
                     .wide_pivots = true,
                     .info = info,
                     .compute = compute};
  const auto lend = [&](const dropin::Target& target) {
    if (has_chosen_algorithm(params, CUSOLVERDN_GETRF)) return Placement{.refusal = kChosenAlgorithm};
    const auto ask = [&](auto... sizes) {
      return call(TW_SIBLING(target, cusolverDnXgetrf_bufferSize), handle, params, m, n, type, a, lda,
                  compute, sizes...);
    };
    return workspaces_of(ask, {work, work_bytes}, {host_work, host_bytes});
  };
  return serve_solver(getrf, lend, handle, params, m, n, type, a, lda, pivots, compute, work, work_bytes,
                      host_work, host_bytes, info);
}

TW_EXPORT cusolverStatus_t cusolverDnXgetrs(cusolverDnHandle_t handle, cusolverDnParams_t params,
                                            cublasOperation_t trans, std::int64_t n, std::int64_t nrhs,
                                            cudaDataType a_type, const void* a, std::int64_t lda,
                                            const std::int64_t* pivots, cudaDataType b_type, void* b,
                                            std::int64_t ldb, int* info) {
  const Lapack getrs{.op = Op::getrs,
                     .trans = trans,
                     .m = n,
                     .n = nrhs,
                     .a = {a, a_type, lda},
                     .b = {b, b_type, ldb},
                     .pivots = pivots,
                     .wide_pivots = true,
                     .info = info};
  return serve_solver(getrs, no_workspace, handle, params, trans, n, nrhs, a_type, a, lda, pivots, b_type, b,
                      ldb, info);
}

}  // namespace tw::cublas
