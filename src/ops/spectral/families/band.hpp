#pragma once

#include "ops/spectral/families/frame.hpp"

// The steps that solve a tridiagonal or bidiagonal matrix.
namespace tw::spectral {

struct BandSolution {
  Matrices values;  ///< In no order.
  Matrices left, right;
};

/// The values alone.
Matrices add_bisection(Frame& frame, const Matrices& band, int threads);
/// One block solves up to `leaf` columns, which is a multiple of 4. Larger merges multiply with GEMM.
BandSolution add_divide_and_conquer(Frame& frame, const Matrices& band, int threads, Index leaf);

/// The time of either, less that of its children, in microseconds.
double band_us(const Problem& problem, const DeviceInfo& device, Index leaf);

}  // namespace tw::spectral
