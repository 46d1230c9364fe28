#pragma once

#include "ops/spectral/families/frame.hpp"

// What follows a reduction: the tridiagonal or bidiagonal matrix is solved, and its vectors are reflected
// back.
namespace tw::spectral {

/// What a reduction leaves, beside the left reflectors in the frame's copy of A.
struct Reduced {
  explicit Reduced(Frame& frame);

  Matrices right;  ///< The reflectors from the right.
  Matrices lines;
  Matrices band;
};

/// Bisection for the values alone, and otherwise divide and conquer.
struct BandSolver {
  int leaf =
      64;  ///< A block solves up to this many columns, a multiple of 4. Larger merges multiply with GEMM.
  int lanes = 1;  ///< The threads that share a column.

  static bool serves(const Problem& p);
  /// The settings that are worth a try.
  static std::vector<BandSolver> space(const Problem& p, const DeviceInfo& device);
  bool fits(const Problem& p, const DeviceInfo& device) const;
  /// In microseconds, without the children.
  double estimate(const Problem& p, const DeviceInfo& device) const;
  /// Appends all the steps after the reduction.
  void finish(Frame& frame, const Reduced& reduced) const;
};

}  // namespace tw::spectral
