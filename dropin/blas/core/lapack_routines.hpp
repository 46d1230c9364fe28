#pragma once

#include <array>
#include <cstdint>

// clang-format off
/// X(real name, complex name, operation, real form, complex form). A form lists LAPACK's arguments in order;
/// each is a pointer.
#define TW_LAPACK_ROUTINES(X)                            \
  X(potrf, potrf, potrf, TW_POTRF_FORM, TW_POTRF_FORM)   \
  X(potrs, potrs, potrs, TW_POSV_FORM,  TW_POSV_FORM)    \
  X(posv,  posv,  posv,  TW_POSV_FORM,  TW_POSV_FORM)    \
  X(getrf, getrf, getrf, TW_GETRF_FORM, TW_GETRF_FORM)   \
  X(getrs, getrs, getrs, TW_GETRS_FORM, TW_GETRS_FORM)   \
  X(gesv,  gesv,  gesv,  TW_GESV_FORM,  TW_GESV_FORM)    \
  X(getri, getri, getri, TW_GETRI_FORM, TW_GETRI_FORM)   \
  X(geqrf, geqrf, geqrf, TW_GEQRF_FORM, TW_GEQRF_FORM)   \
  X(orgqr, ungqr, orgqr, TW_ORGQR_FORM, TW_ORGQR_FORM)   \
  X(syev,  heev,  syev,  TW_SYEV_FORM,  TW_HEEV_FORM)    \
  X(syevd, heevd, syev,  TW_SYEVD_FORM, TW_HEEVD_FORM)   \
  X(syevr, heevr, syev,  TW_SYEVR_FORM, TW_HEEVR_FORM)   \
  X(gesvd, gesvd, gesvd, TW_GESVD_FORM, TW_ZGESVD_FORM)  \
  X(gesdd, gesdd, gesvd, TW_GESDD_FORM, TW_ZGESDD_FORM)

#define TW_POTRF_FORM(W)  W(uplo), W(n), W(a), W(lda), W(info)
#define TW_POSV_FORM(W)   W(uplo), W(n), W(nrhs), W(a), W(lda), W(b), W(ldb), W(info)
#define TW_GETRF_FORM(W)  W(m), W(n), W(a), W(lda), W(ipiv), W(info)
#define TW_GETRS_FORM(W)  W(trans), TW_GESV_FORM(W)
#define TW_GESV_FORM(W)   W(n), W(nrhs), W(a), W(lda), W(ipiv), W(b), W(ldb), W(info)
#define TW_GETRI_FORM(W)  W(n), W(a), W(lda), W(ipiv), W(work), W(lwork), W(info)
#define TW_GEQRF_FORM(W)  W(m), W(n), W(a), W(lda), W(tau), W(work), W(lwork), W(info)
#define TW_ORGQR_FORM(W)  W(m), W(n), W(k), W(a), W(lda), W(tau), W(work), W(lwork), W(info)

#define TW_SYEV_START(W)  W(jobz), W(uplo), W(n), W(a), W(lda), W(values), W(work), W(lwork)
#define TW_SYEV_FORM(W)   TW_SYEV_START(W), W(info)
#define TW_HEEV_FORM(W)   TW_SYEV_START(W), W(rwork), W(info)
#define TW_SYEVD_FORM(W)  TW_SYEV_START(W), W(iwork), W(liwork), W(info)
#define TW_HEEVD_FORM(W)  TW_SYEV_START(W), W(rwork), W(lrwork), W(iwork), W(liwork), W(info)
#define TW_SYEVR_START(W) W(jobz), W(range), W(uplo), W(n), W(a), W(lda), W(vl), W(vu), W(il), W(iu), W(abstol), \
                          W(found), W(values), W(z), W(ldz), W(isuppz), W(work), W(lwork)
#define TW_SYEVR_FORM(W)  TW_SYEVR_START(W), W(iwork), W(liwork), W(info)
#define TW_HEEVR_FORM(W)  TW_SYEVR_START(W), W(rwork), W(lrwork), W(iwork), W(liwork), W(info)

#define TW_SVD_MIDDLE(W)  W(m), W(n), W(a), W(lda), W(values), W(u), W(ldu), W(vt), W(ldvt), W(work), W(lwork)
#define TW_GESVD_FORM(W)  W(jobu), W(jobvt), TW_SVD_MIDDLE(W), W(info)
#define TW_ZGESVD_FORM(W) W(jobu), W(jobvt), TW_SVD_MIDDLE(W), W(rwork), W(info)
#define TW_GESDD_FORM(W)  W(jobuvt), TW_SVD_MIDDLE(W), W(iwork), W(info)
#define TW_ZGESDD_FORM(W) W(jobuvt), TW_SVD_MIDDLE(W), W(rwork), W(iwork), W(info)

namespace tw::dropin {

/// By its real name.
enum class LapackRoutine : std::uint8_t {
#define TW_LAPACK_ENUMERATOR(routine, ...) routine,
  TW_LAPACK_ROUTINES(TW_LAPACK_ENUMERATOR)
};
constexpr std::size_t kLapackRoutineCount = [] {
  using enum LapackRoutine;
  return std::array{TW_LAPACK_ROUTINES(TW_LAPACK_ENUMERATOR)}.size();
}();
#undef TW_LAPACK_ENUMERATOR

/// LAPACK's own names, but `values` is its W or S, `found` is SYEVR's M, and `jobuvt` is GESDD's JOBZ.
enum class LapackArgument : std::uint8_t {
  uplo, trans, jobz, range, jobu, jobvt, jobuvt,                   // the letters
  m, n, k, nrhs, lda, ldb, ldu, ldvt, ldz, lwork, lrwork, liwork,  // the sizes
  a, b, u, vt, z, ipiv, tau, values, isuppz, work, rwork, iwork, vl, vu, il, iu, abstol, found, info
};
constexpr bool is_letter(LapackArgument argument) { return argument < LapackArgument::m; }
constexpr bool is_size(LapackArgument argument) { return !is_letter(argument) && argument < LapackArgument::a; }
// clang-format on

}  // namespace tw::dropin
