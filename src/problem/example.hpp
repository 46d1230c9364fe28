#pragma once

#include <complex>
#include <functional>
#include <optional>
#include <string>

#include "problem/operation.hpp"

namespace tw {

/// Inputs for one matrix of a problem's batch, with the outputs that they must give. Every sum on the way is
/// of small whole numbers or halves, so any right kernel gives exactly these values, in whatever order it
/// adds.
struct Example {
  /// Asked only about stored elements.
  using Values = std::function<std::complex<double>(Slot slot, Index row, Index column)>;

  Values before;  ///< Of the operands that are read.
  Values after;   ///< Of those that are written. NaN where any value will do.
  std::complex<double> alpha = 1;
  std::complex<double> beta = 0;  ///< 0 unless the problem `reads_c`.
  /// Only for a result that cannot be exact, such as GELU's: a share of 1 + its size.
  double tolerance = 0;
  /// For results that are not unique, such as eigenvectors: what is wrong with the ones that were found.
  std::function<std::optional<std::string>(const Values& found)> fault;
  /// For a plan that picks its kernel by the data: the same result from inputs that get the other kernel.
  std::function<Example()> twin;
};

/// From the operation's `example.cpp`. Entries differ in their matrices, but not in what a batch shares: the
/// scalars and the operands that are `is_shared`.
Example example_of(const Problem& problem, Index entry);

/// Bits that look random, and depend on nothing but the arguments.
constexpr std::uint64_t noise(std::uint64_t seed, std::uint64_t position) {
  std::uint64_t bits = (position + (seed << 40)) * 0x9e3779b97f4a7c15 + seed;
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  return bits ^ bits >> 31;
}

}  // namespace tw
