#pragma once

#include "blas/core/offloader.hpp"

// clang-format off
/// X(routine, form). A form lists LAPACK's arguments in order; each is a pointer.
#define TW_LAPACK_ROUTINES(X)                                                  \
  X(potrf, TW_POTRF_FORM) X(potrs, TW_POSV_FORM)  X(posv, TW_POSV_FORM)        \
  X(getrf, TW_GETRF_FORM) X(getrs, TW_GETRS_FORM) X(gesv, TW_GESV_FORM) X(getri, TW_GETRI_FORM)
#define TW_POTRF_FORM(W) W(uplo), W(n), W(a), W(lda), W(info)
#define TW_POSV_FORM(W)  W(uplo), W(n), W(nrhs), W(a), W(lda), W(b), W(ldb), W(info)
#define TW_GETRF_FORM(W) W(m), W(n), W(a), W(lda), W(ipiv), W(info)
#define TW_GETRS_FORM(W) W(trans), TW_GESV_FORM(W)
#define TW_GESV_FORM(W)  W(n), W(nrhs), W(a), W(lda), W(ipiv), W(b), W(ldb), W(info)
#define TW_GETRI_FORM(W) W(n), W(a), W(lda), W(ipiv), W(work), W(lwork), W(info)
// clang-format on

namespace tw::dropin {

bool is_lapack(Op op);

/// A valid LAPACK call on host memory. GETRI works in place, so its B is its A.
struct LapackCall {
  Problem problem;  ///< Normalized.
  std::byte* a = nullptr;
  std::byte* b = nullptr;
  std::byte* pivots = nullptr;

  /// LAPACK also takes an interchange with an earlier row, which no factorization gives. Our kernels do not.
  bool has_usual_pivots() const;
};

/// A routine's arguments, then Fortran's hidden length of its option.
using LapackWords = std::array<void*, 10>;

struct LapackReading {
  LapackCall call;
  int illegal = 0;           ///< The first illegal argument's position, from 1.
  bool unsupported = false;  ///< The host's library may well take it.
  bool is_query = false;     ///< It only asks for the best size of workspace.
  void* info = nullptr;
  void* work = nullptr;
  std::optional<std::size_t> lwork_place;  ///< Among the words.
};

LapackReading read_lapack_call(const Routine& routine, const LapackWords& words);

struct LapackOutcome {
  std::vector<RemoteReceipt> receipts;  ///< For each of `parts_of` the problem.
  std::int32_t info = 0;
  bool is_written = false;  ///< Else it was held back.
};

/// Computes a call in one trip to the device, and writes what LAPACK would. So where `info` is not 0, B is
/// left alone, and of a Cholesky factor only what comes before the failed pivot is written. Where this throws
/// or holds the result back, nothing has been written.
LapackOutcome run_lapack(Offloader& offloader, const LapackCall& call, int threads, NonFinite non_finite);

}  // namespace tw::dropin
