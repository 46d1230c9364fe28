#include "matrices.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>

namespace tw::test {
namespace {

long double magnitude(const Number& x) { return std::fabs(x.real()) + std::fabs(x.imag()); }

/// Gaussian elimination in place. Without pivoting, a Hermitian matrix gives L and D L^H.
Matrix eliminated(Matrix a, bool pivoting) {
  for (Index j = 0; j < a.rows; ++j) {
    Index pivot = j;
    for (Index i = j; pivoting && i < a.rows; ++i) {
      if (magnitude(a(i, j)) > magnitude(a(pivot, j))) pivot = i;
    }
    for (Index column = 0; column < a.rows; ++column) std::swap(a(j, column), a(pivot, column));
    for (Index i = j + 1; i < a.rows; ++i) a(i, j) /= a(j, j);
    for (Index column = j + 1; column < a.rows; ++column) {
      for (Index i = j + 1; i < a.rows; ++i) a(i, column) -= a(i, j) * a(j, column);
    }
  }
  return a;
}

/// Of a Gaussian kernel matrix with a small nugget, as in kriging.
Matrix cholesky_factor(const Matrix& noise, Type type) {
  const Index order = noise.rows;
  Matrix a(order, order);
  for (Index j = 0; j < order; ++j) {
    for (Index i = 0; i < order; ++i) {
      const long double turn = 3 * (noise(i, 0).imag() - noise(j, 0).imag());
      a(i, j) = std::polar(std::exp(-8 * std::norm(noise(i, 0) - noise(j, 0))), turn);
    }
    a(j, j) += 16 * order * epsilon_of(type);
  }
  a = eliminated(a, false);
  for (Index j = 0; j < order; ++j) {
    a(j, j) = std::sqrt(a(j, j).real());
    for (Index i = j + 1; i < order; ++i) a(i, j) *= a(j, j);
  }
  return a;
}

Matrix dominant(Matrix a) {
  for (Index j = 0; j < a.rows; ++j) {
    for (Index i = j + 1; i < a.rows; ++i) a(i, j) /= a.rows;
    a(j, j) = a(j, j) / 4.0L + (j % 3 == 0 ? -1.0L : 1.0L);
  }
  return a;
}

/// Ones on the diagonal and about -1 below it make an inverse that doubles with every row.
Matrix ill_conditioned(const Matrix& noise, Type type) {
  Matrix a = dominant(noise);
  const Index width = std::min<Index>(a.rows, -std::ilogb(epsilon_of(type)) - 4);
  const Index first = (a.rows - width) / 2;
  for (Index j = first; j < first + width; ++j) {
    for (Index i = j; i < first + width; ++i) a(i, j) = i == j ? 1 : noise(i, j) / 16.0L - 1.0L;
  }
  return a;
}

/// The triangle's rows times 2^rows(i), its columns times 2^columns(j), and the solution scaled to match.
template <class Rows, class Columns>
void rescale(System& system, Rows rows, Columns columns) {
  for (Index i = 0; i < system.lower.rows; ++i) {
    const long double row = std::exp2(static_cast<long double>(rows(i)));
    const long double column = std::exp2(static_cast<long double>(columns(i)));
    for (Index j = 0; j < system.lower.rows; ++j) {
      system.lower(i, j) *= row;
      system.lower(j, i) *= column;
    }
    for (Index j = 0; j < system.solution.columns; ++j) system.solution(i, j) /= column;
  }
}

}  // namespace

long double epsilon_of(Type type) { return (is_double(type) ? DBL_EPSILON : FLT_EPSILON) / 2; }

Matrix rounded(Matrix matrix, Type type) {
  for (Number& x : matrix.values) {
    x = is_double(type) ? Number(std::complex<double>(x)) : Number(std::complex<float>(x));
    if (!is_complex(type)) x.imag(0);
  }
  return matrix;
}

Matrix random_matrix(Index rows, Index columns, Type type, std::mt19937& random) {
  std::uniform_real_distribution<double> uniform(-1, 1);
  Matrix matrix(rows, columns);
  for (Number& x : matrix.values) x = {uniform(random), uniform(random)};
  return rounded(matrix, type);
}

Matrix identity(Index order) {
  Matrix matrix(order, order);
  for (Index i = 0; i < order; ++i) matrix(i, i) = 1;
  return matrix;
}

Matrix transposed(const Matrix& matrix, bool conjugated) {
  Matrix result(matrix.columns, matrix.rows);
  for (Index j = 0; j < matrix.columns; ++j) {
    for (Index i = 0; i < matrix.rows; ++i)
      result(j, i) = conjugated ? std::conj(matrix(i, j)) : matrix(i, j);
  }
  return result;
}

Matrix product(const Matrix& left, const Matrix& right, Number factor) {
  Matrix result(left.rows, right.columns);
  for (Index p = 0; p < left.columns; ++p) {
    for (Index i = 0; i < left.rows; ++i) {
      const Number scaled = factor * left(i, p);
      if (scaled == Number(0)) continue;
      for (Index j = 0; j < right.columns; ++j) result(i, j) += scaled * right(p, j);
    }
  }
  return result;
}

double scaled_residual(const Matrix& left, const Matrix& right, const Matrix& expected, Type type) {
  const auto magnitudes = [](Matrix matrix) {
    for (Number& x : matrix.values) x = magnitude(x);
    return matrix;
  };
  const Matrix exact = product(left, right);
  const Matrix scale = product(magnitudes(left), magnitudes(right));
  // Each operation may also underflow, as may the right-hand factor itself.
  const Matrix row_sums = product(magnitudes(left), Matrix(left.columns, 1, 1));
  const long double least = is_double(type) ? DBL_TRUE_MIN : FLT_TRUE_MIN;
  double worst = 0;
  for (Index j = 0; j < exact.columns; ++j) {
    for (Index i = 0; i < exact.rows; ++i) {
      const long double underflow = least * (std::sqrt(left.columns) + row_sums(i, 0).real());
      const double ratio =
          magnitude(exact(i, j) - expected(i, j)) / (epsilon_of(type) * scale(i, j).real() + underflow);
      if (std::isnan(ratio)) return ratio;
      worst = std::max(worst, ratio);
    }
  }
  return worst;
}

System make_system(Recipe recipe, Index order, Index count, Type type, std::mt19937& random) {
  const Matrix noise = random_matrix(order, order, type, random);
  System system{dominant(noise), random_matrix(order, count, type, random)};
  const int range = is_double(type) ? DBL_MAX_EXP : FLT_MAX_EXP;
  const auto none = [](Index /*i*/) { return 0; };
  const auto scattered = [&](Index /*i*/) {
    return std::uniform_real_distribution(-0.4, 0.4)(random) * range;
  };
  switch (recipe) {
    case Recipe::dominant:
      break;
    case Recipe::lu_lower:
      system.lower = eliminated(noise, true);
      for (Index i = 0; i < order; ++i) system.lower(i, i) = 1;
      break;
    case Recipe::lu_upper:
      system.lower = transposed(eliminated(noise, true));
      break;
    case Recipe::cholesky:
      system.lower = cholesky_factor(noise, type);
      break;
    case Recipe::ill_conditioned:
      system.lower = ill_conditioned(noise, type);
      break;
    case Recipe::graded:
      rescale(system, none, [&](Index i) { return std::log2(epsilon_of(type)) * i / order; });
      break;
    case Recipe::badly_scaled:
      rescale(system, scattered, scattered);
      break;
    case Recipe::near_underflow:
      rescale(
          system, [&](Index /*i*/) { return 30 - range; }, [](Index /*i*/) { return -32; });
      break;
    case Recipe::near_overflow:
      rescale(
          system, [&](Index /*i*/) { return range - 9; }, [](Index /*i*/) { return 8.5; });
      break;
  }
  for (Index j = 0; j < order; ++j) {
    for (Index i = 0; i < j; ++i) system.lower(i, j) = 0;
  }
  return {rounded(system.lower, type), rounded(system.solution, type)};
}

}  // namespace tw::test
