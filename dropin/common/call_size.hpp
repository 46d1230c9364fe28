#pragma once

#include <vector>

#include "problem/problem.hpp"

// How much a call on host memory has to repay its transfers with.
namespace tw::dropin {

/// What a driver such as GESV runs in turn, or else the problem itself. Empty ones are left out.
std::vector<Problem> parts_of(const Problem& problem);

/// No device wins below this equivalent order.
constexpr Index kLeastOrder = 64;

/// The order of the largest square GEMM that has no more work, and no more work for each element moved.
double equivalent_order(const Problem& problem);

/// Whether a call is not worth starting a device for, on any machine.
bool is_too_small(const Problem& problem);

}  // namespace tw::dropin
