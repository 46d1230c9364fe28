#pragma once

#include "problem/operation.hpp"

// GEMM: D = activation(alpha op(A) op(B) + beta C + bias). GEMMT is the same on one triangle of a square C.
namespace tw::gemm {

inline constexpr Set<Op> kProducts = {Op::gemm, Op::gemmt};

/// Whether an f32 product may run on bf16 parts. In a short sum SGEMM rounds so seldom that it can be the
/// more accurate of the two.
inline bool may_split(const Problem& p) {
  constexpr Index kLeastSplitDepth = 256;
  return p.type == Type::f32 &&
         (p.math == Math::split ? p.k > 0 : p.math == Math::full && p.k >= kLeastSplitDepth);
}

/// Turns a problem with a C into D = beta C, or the same on the `uplo` triangle of a square one.
void keep_only_c(Problem& problem, bool triangle);

}  // namespace tw::gemm
