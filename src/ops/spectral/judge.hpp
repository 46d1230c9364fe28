#pragma once

#include <span>

#include "problem/example.hpp"

namespace tw::spectral {

/// The errors of one decomposition, in units in the last place, as LAPACK's testers count them. Each identity
/// is applied to one random vector, in extended precision.
struct Errors {
  double values = 0;  ///< As a share of the largest, like the residual.
  double residual = 0;
  double orthogonality = 0;
};

/// `given` is what the call read, and `found` what it wrote. Without the `exact` values, in their order, only
/// the sum of their squares is known.
Errors errors_of(const Problem& problem, const Example::Values& given, const Example::Values& found,
                 std::span<const double> exact = {});

/// What is wrong with a decomposition of a finite matrix: its `info`, its order or one of those errors.
std::optional<std::string> fault_of(const Problem& problem, const Example::Values& given,
                                    const Example::Values& found, std::span<const double> exact = {});

}  // namespace tw::spectral
