#pragma once

#include "blas/core/offloader.hpp"

namespace tw::dropin {

/// A valid LAPACK call on host memory. GETRI works in place, so its B is its A. So is an SVD's U or V' under
/// the job O, and under the job N it is null.
struct LapackCall {
  Problem problem;  ///< Normalized.
  std::byte* a = nullptr;
  std::byte* b = nullptr;  ///< Or U.
  std::byte* d = nullptr;  ///< V'.
  std::byte* x = nullptr;  ///< Tau, or the values.
  std::byte* pivots = nullptr;
  std::byte* z = nullptr;  ///< The eigenvectors, where they do not replace A.
  Index ldz = 0;

  /// LAPACK also takes an interchange with an earlier row, which no factorization gives. Our kernels do not.
  bool has_usual_pivots() const;
};

struct LapackOutcome {
  /// All but `written` mean that the result was held back.
  enum class End : std::uint8_t { written, not_finite, not_converged };

  End end = End::not_finite;
  std::int32_t info = 0;
  std::vector<RemoteReceipt> receipts;  ///< For each of `parts_of` a problem that is written.
};

/// Computes a call in one trip to the device, and writes what LAPACK would. So where a pivot has failed, B is
/// left alone, and of a Cholesky factor only what comes before that pivot is written. What LAPACK only
/// destroys is left alone too. Where this throws or holds the result back, nothing has been written.
LapackOutcome run_lapack(Offloader& offloader, const LapackCall& call, int threads, NonFinite non_finite);

}  // namespace tw::dropin
