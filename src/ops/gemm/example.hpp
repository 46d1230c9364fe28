#pragma once

#include "problem/example.hpp"

// What the examples of all matrix products are made of.
namespace tw::gemm {

using Number = std::complex<double>;
/// A matrix, by row and column.
using Elements = std::function<Number(Index, Index)>;

/// A matrix of -2, -1, 1 and 2, in each part of a complex type. With no zeros, every dropped product shows.
Elements small_numbers(const Problem& problem, Slot slot, Index entry);

/// Rows repeat after this many in a factor, so that the host needs few sums. It divides no tile's size.
constexpr Index kPeriod = 13;
/// `small_numbers` whose rows repeat.
Elements repeating_rows(const Problem& problem, Slot slot, Index entry);
/// In double precision, the matrix times a number that single precision cannot hold. Else the same matrix.
Elements widened(const Problem& problem, Elements matrix);

/// `matrix` transposed, conjugated too, or as it is. Each undoes itself.
Elements transposed(Elements matrix, Trans trans = Trans::t);

/// `left` times the transpose of `right`, over `depth` columns. The rows of `right` repeat after kPeriod, and
/// those of `left` after `rows`.
Elements row_products(const Elements& left, Index rows, const Elements& right, Index depth);

/// An m x n matrix, and its product with a square one on the problem's side.
struct SidedProduct {
  Elements factor;
  Elements product;
};
SidedProduct sided_product(const Problem& problem, const Elements& square, Index entry);

/// An example with nothing but an alpha and a beta that suit the problem.
Example with_scalars(const Problem& problem);

}  // namespace tw::gemm
