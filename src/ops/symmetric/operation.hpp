#pragma once

#include "problem/operation.hpp"

// The level-3 routines on a symmetric or Hermitian matrix. Where it is Hermitian, transposes conjugate.
namespace tw::symmetric {

/// C = alpha A B + beta C, or alpha B A + beta C, where A is symmetric.
inline constexpr Set<Op> kProducts = {Op::symm, Op::hemm};
/// C = alpha A A' + beta C, or alpha A B' + its transpose + beta C, where C is symmetric.
inline constexpr Set<Op> kRankUpdates = {Op::syrk, Op::herk, Op::syr2k, Op::her2k};

inline bool is_hermitian(const Problem& problem) {
  return Set{Op::hemm, Op::herk, Op::her2k}.contains(problem.op);
}
/// The transposition that mirrors the stored triangle.
inline Trans mirroring(const Problem& problem) { return is_hermitian(problem) ? Trans::c : Trans::t; }

}  // namespace tw::symmetric
