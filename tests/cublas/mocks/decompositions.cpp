// The mock cuSOLVER's QR, eigenvalues and SVD, and cuBLAS's batched QR.
#include "solver.hpp"

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name, misc-unused-parameters)
using Handle = cusolverDnHandle_t;
using Params = cusolverDnParams_t;
using Mode = cusolverEigMode_t;
using Uplo = cublasFillMode_t;
using Type = cudaDataType;
using Status = cusolverStatus_t;

namespace {

int last_sweeps = 0;  ///< The order of the last Jacobi call that got here, so that a stale report shows.

Status ask_for_both(size_t* on_device, size_t* on_host) {
  *on_host = 0;
  return ask_for_workspace(on_device, size_t{1});
}

Status report(int* sweeps) {
  *sweeps = last_sweeps;
  return CUSOLVER_STATUS_SUCCESS;
}

}  // namespace

Status cusolverDnDgeqrf_bufferSize(Handle, int, int, double*, int, int* size) {
  return ask_for_workspace(size, 8);
}
Status cusolverDnDgeqrf(Handle, int m, int n, double* a, int lda, double* tau, double* work, int lwork,
                        int* info) {
  return print("geqrf", m, n, a, lda, tau, work, lwork, info);
}

Status cusolverDnXgeqrf_bufferSize(Handle, Params, int64_t, int64_t, Type, const void*, int64_t, Type,
                                   const void*, Type, size_t* on_device, size_t* on_host) {
  return ask_for_both(on_device, on_host);
}
Status cusolverDnXgeqrf(Handle, Params params, int64_t m, int64_t n, Type type, void* a, int64_t lda,
                        Type tau_type, void* tau, Type compute, void* work, size_t bytes, void* host_work,
                        size_t host_bytes, int* info) {
  return print("Xgeqrf", m, params, n, type, a, lda, tau_type, tau, compute, work, bytes, host_work,
               host_bytes, info);
}

cublasStatus_t cublasDgeqrfBatched(cublasHandle_t, int m, int n, double* const* a, int lda,
                                   double* const* tau, int* info, int batch) {
  return print<cublasStatus_t>("geqrfBatched", m, n, a, lda, tau, *info, batch);
}

Status cusolverDnDorgqr_bufferSize(Handle, int, int, int, const double*, int, const double*, int* size) {
  return ask_for_workspace(size, 8);
}
Status cusolverDnDorgqr(Handle, int m, int n, int k, double* a, int lda, const double* tau, double* work,
                        int lwork, int* info) {
  return print("orgqr", m, n, k, a, lda, tau, work, lwork, info);
}

Status cusolverDnDormqr_bufferSize(Handle, cublasSideMode_t, cublasOperation_t, int, int, int, const double*,
                                   int, const double*, const double*, int, int* size) {
  return ask_for_workspace(size, 8);
}
Status cusolverDnDormqr(Handle, cublasSideMode_t side, cublasOperation_t trans, int m, int n, int k,
                        const double* a, int lda, const double* tau, double* c, int ldc, double* work,
                        int lwork, int* info) {
  return print("ormqr", m, side, trans, n, k, a, lda, tau, c, ldc, work, lwork, info);
}

Status cusolverDnDsyevd_bufferSize(Handle, Mode, Uplo, int, const double*, int, const double*, int* size) {
  return ask_for_workspace(size, 8);
}
Status cusolverDnDsyevd(Handle, Mode jobz, Uplo uplo, int n, double* a, int lda, double* w, double* work,
                        int lwork, int* info) {
  return print("syevd", n, jobz, uplo, a, lda, w, work, lwork, info);
}

Status cusolverDnXsyevd_bufferSize(Handle, Params, Mode, Uplo, int64_t, Type, const void*, int64_t, Type,
                                   const void*, Type, size_t* on_device, size_t* on_host) {
  return ask_for_both(on_device, on_host);
}
Status cusolverDnXsyevd(Handle, Params params, Mode jobz, Uplo uplo, int64_t n, Type type, void* a,
                        int64_t lda, Type w_type, void* w, Type compute, void* work, size_t bytes,
                        void* host_work, size_t host_bytes, int* info) {
  return print("Xsyevd", n, params, jobz, uplo, type, a, lda, w_type, w, compute, work, bytes, host_work,
               host_bytes, info);
}

#if CUSOLVER_VERSION >= 11701
Status cusolverDnXsyevBatched_bufferSize(Handle, Params, Mode, Uplo, int64_t, Type, const void*, int64_t,
                                         Type, const void*, Type, size_t* on_device, size_t* on_host,
                                         int64_t) {
  return ask_for_both(on_device, on_host);
}
Status cusolverDnXsyevBatched(Handle, Params params, Mode jobz, Uplo uplo, int64_t n, Type type, void* a,
                              int64_t lda, Type w_type, void* w, Type compute, void* work, size_t bytes,
                              void* host_work, size_t host_bytes, int* info, int64_t batch) {
  return print("XsyevBatched", n, params, jobz, uplo, type, a, lda, w_type, w, compute, work, bytes,
               host_work, host_bytes, info, batch);
}
#endif

Status cusolverDnDsyevj_bufferSize(Handle, Mode, Uplo, int, const double*, int, const double*, int* size,
                                   syevjInfo_t) {
  return ask_for_workspace(size, 8);
}
Status cusolverDnDsyevj(Handle, Mode jobz, Uplo uplo, int n, double* a, int lda, double* w, double* work,
                        int lwork, int* info, syevjInfo_t params) {
  if (n >= 0) last_sweeps = n;
  return print("syevj", n, jobz, uplo, a, lda, w, work, lwork, info, params);
}

Status cusolverDnDsyevjBatched_bufferSize(Handle, Mode, Uplo, int, const double*, int, const double*,
                                          int* size, syevjInfo_t, int) {
  return ask_for_workspace(size, 8);
}
Status cusolverDnDsyevjBatched(Handle, Mode jobz, Uplo uplo, int n, double* a, int lda, double* w,
                               double* work, int lwork, int* info, syevjInfo_t params, int batch) {
  return print("syevjBatched", n, jobz, uplo, a, lda, w, work, lwork, info, params, batch);
}

Status cusolverDnDsygvj(Handle, cusolverEigType_t form, Mode jobz, Uplo uplo, int n, double* a, int lda,
                        double* b, int ldb, double* w, double* work, int lwork, int* info,
                        syevjInfo_t params) {
  last_sweeps = n;
  return print("sygvj", n, form, jobz, uplo, a, lda, b, ldb, w, work, lwork, info, params);
}

Status cusolverDnDgesvd_bufferSize(Handle, int, int, int* size) { return ask_for_workspace(size, 8); }
Status cusolverDnDgesvd(Handle, signed char jobu, signed char jobvt, int m, int n, double* a, int lda,
                        double* s, double* u, int ldu, double* vt, int ldvt, double* work, int lwork,
                        double* rwork, int* info) {
  return print("gesvd", m, jobu, jobvt, n, a, lda, s, u, ldu, vt, ldvt, work, lwork, rwork, info);
}

Status cusolverDnXgesvd_bufferSize(Handle, Params, signed char, signed char, int64_t, int64_t, Type,
                                   const void*, int64_t, Type, const void*, Type, const void*, int64_t, Type,
                                   const void*, int64_t, Type, size_t* on_device, size_t* on_host) {
  return ask_for_both(on_device, on_host);
}
Status cusolverDnXgesvd(Handle, Params params, signed char jobu, signed char jobvt, int64_t m, int64_t n,
                        Type type, void* a, int64_t lda, Type s_type, void* s, Type u_type, void* u,
                        int64_t ldu, Type vt_type, void* vt, int64_t ldvt, Type compute, void* work,
                        size_t bytes, void* host_work, size_t host_bytes, int* info) {
  return print("Xgesvd", m, params, jobu, jobvt, n, type, a, lda, s_type, s, u_type, u, ldu, vt_type, vt,
               ldvt, compute, work, bytes, host_work, host_bytes, info);
}

Status cusolverDnDgesvdj_bufferSize(Handle, Mode, int, int, int, const double*, int, const double*,
                                    const double*, int, const double*, int, int* size, gesvdjInfo_t) {
  return ask_for_workspace(size, 8);
}
Status cusolverDnDgesvdj(Handle, Mode jobz, int econ, int m, int n, double* a, int lda, double* s, double* u,
                         int ldu, double* v, int ldv, double* work, int lwork, int* info,
                         gesvdjInfo_t params) {
  return print("gesvdj", m, jobz, econ, n, a, lda, s, u, ldu, v, ldv, work, lwork, info, params);
}

Status cusolverDnDgesvdjBatched_bufferSize(Handle, Mode, int, int, const double*, int, const double*,
                                           const double*, int, const double*, int, int* size, gesvdjInfo_t,
                                           int) {
  return ask_for_workspace(size, 8);
}
Status cusolverDnDgesvdjBatched(Handle, Mode jobz, int m, int n, double* a, int lda, double* s, double* u,
                                int ldu, double* v, int ldv, double* work, int lwork, int* info,
                                gesvdjInfo_t params, int batch) {
  return print("gesvdjBatched", m, jobz, n, a, lda, s, u, ldu, v, ldv, work, lwork, info, params, batch);
}

Status cusolverDnXsyevjSetTolerance(syevjInfo_t, double) { return CUSOLVER_STATUS_SUCCESS; }
Status cusolverDnXsyevjSetMaxSweeps(syevjInfo_t, int) { return CUSOLVER_STATUS_SUCCESS; }
Status cusolverDnXsyevjSetSortEig(syevjInfo_t, int) { return CUSOLVER_STATUS_SUCCESS; }
Status cusolverDnDestroySyevjInfo(syevjInfo_t) { return CUSOLVER_STATUS_SUCCESS; }
Status cusolverDnXsyevjGetSweeps(Handle, syevjInfo_t, int* sweeps) { return report(sweeps); }
// NOLINTEND(readability-inconsistent-declaration-parameter-name, misc-unused-parameters)
