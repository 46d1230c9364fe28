#pragma once

#include "plan/family.hpp"

// A batch-invariant product gives a column the same bits whatever n and the batch are. So one family serves
// it, chosen by what stays fixed, and adds each element's terms from the first to the last with K undivided.
// That family's `fits` refuses the settings that would change the order. The others are tuned as ever.
namespace tw {

/// Refuses a family the batch-invariant problems that are another's. Every family of GEMM is listed through
/// it.
const Family* keeping_sum_order(const Family* family);

/// A kernel fills its last step of K with zeros, and adding one turns a sum of -0 into +0. So steps of
/// `tile_k` must add zeros just where the shortest steps do.
inline bool pads_as(const Problem& problem, Index tile_k, Index shortest) {
  return (problem.k % tile_k == 0) == (problem.k % shortest == 0);
}

}  // namespace tw
