#pragma once

#include "problem/operation.hpp"

// GEMM: D = activation(alpha op(A) op(B) + beta C + bias). GEMMT is the same on one triangle of a square C.
namespace tw::gemm {

inline constexpr Set<Op> kProducts = {Op::gemm, Op::gemmt};

/// Turns a problem with a C into D = beta C, or the same on the `uplo` triangle of a square one.
void keep_only_c(Problem& problem, bool triangle);

}  // namespace tw::gemm
