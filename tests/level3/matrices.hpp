#pragma once

#include <complex>
#include <random>
#include <string_view>
#include <vector>

#include "problem/problem.hpp"

// Host matrices for tests, with the range to hold any product of two doubles.
namespace tw::test {

using Number = std::complex<long double>;

struct Matrix {
  Matrix(Index rows, Index columns, Number value = 0)
      : rows(rows), columns(columns), values(rows * columns, value) {}
  Number& operator()(Index row, Index column) { return values[row + column * rows]; }
  const Number& operator()(Index row, Index column) const { return values[row + column * rows]; }

  Index rows;
  Index columns;
  std::vector<Number> values;
};

/// The unit roundoff, as LAPACK counts it.
long double epsilon_of(Type type);
Matrix rounded(Matrix matrix, Type type);
/// Parts uniform from -1 to 1.
Matrix random_matrix(Index rows, Index columns, Type type, std::mt19937& random);
Matrix identity(Index order);
Matrix transposed(const Matrix& matrix, bool conjugated = false);
Matrix product(const Matrix& left, const Matrix& right, Number factor = 1);

/// The largest |product of `left` and `right`, less `expected`| over epsilon |left| |right|, element by
/// element. It bounds LAPACK's scaled residual from above, and unlike that it cannot hide a badly scaled row.
double scaled_residual(const Matrix& left, const Matrix& right, const Matrix& expected, Type type);

enum class Recipe : std::uint8_t {
  dominant,
  lu_lower,
  lu_upper,
  cholesky,
  ill_conditioned,  ///< A condition number near 1 / epsilon that the diagonal does not show.
  graded,           ///< The same, from a diagonal that falls steadily.
  badly_scaled,     ///< Rows and columns over most of the exponent's range.
  near_underflow,   ///< Subnormal pivots, whose reciprocals overflow.
  near_overflow     ///< Pivots whose reciprocals are subnormal.
};
constexpr int kRecipeCount = 9;

/// A lower triangle, and a solution whose scale suits it.
struct System {
  Matrix lower;
  Matrix solution;
};
System make_system(Recipe recipe, Index order, Index count, Type type, std::mt19937& random);

}  // namespace tw::test
