#include "ops/spectral/judge.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace tw::spectral {
namespace {

struct Wide {
  long double re = 0, im = 0;
};
using Vector = std::vector<Wide>;

struct Matrix {
  Extent extent;
  std::function<std::complex<double>(Index row, Index column)> at;
  bool is_adjoint = false;

  Matrix adjoint() const { return {extent, at, !is_adjoint}; }
  Index columns() const { return is_adjoint ? extent.rows : extent.columns; }

  /// A short x is padded with zeros, and a long one is cut.
  Vector operator*(Vector x) const {
    x.resize(columns());
    Vector y(is_adjoint ? extent.columns : extent.rows);
    for (Index j = 0; j < extent.columns; ++j) {
      for (Index i = 0; i < extent.rows; ++i) {
        const std::complex<double> element = is_adjoint ? std::conj(at(i, j)) : at(i, j);
        const Wide& term = x[is_adjoint ? i : j];
        Wide& sum = y[is_adjoint ? j : i];
        sum.re += element.real() * term.re - element.imag() * term.im;
        sum.im += element.real() * term.im + element.imag() * term.re;
      }
    }
    return y;
  }
};

/// Of length 1, with no small element.
Vector probe_of(Index length) {
  Vector x(length);
  for (Index i = 0; i < length; ++i) {
    const std::uint64_t bits = noise(length, i);
    x[i].re = (0.7L + 0.001L * (bits % 601)) * (bits >> 63 == 0 ? 1 : -1) / std::sqrt(1.0L * length);
  }
  return x;
}

long double distance(const Vector& x, const Vector& y) {
  long double squares = 0;
  for (std::size_t i = 0; i < x.size(); ++i)
    squares += (x[i].re - y[i].re) * (x[i].re - y[i].re) + (x[i].im - y[i].im) * (x[i].im - y[i].im);
  return std::sqrt(squares);
}

long double departure_from_orthonormal(const Matrix& q) {
  const Vector x = probe_of(q.columns());
  return distance(q.adjoint() * (q * x), x);
}

/// NaN wins.
long double worse(long double one, long double other) {
  return one >= other || std::isnan(one) ? one : other;
}

Matrix input_of(const Problem& p, const Example::Values& given) {
  return {{p.m, p.n}, [&](Index i, Index j) -> std::complex<double> {
            if (p.op == Op::gesvd) return given(Slot::a, i, j);
            if (i == j) return given(Slot::a, i, j).real();
            return (i > j) == (p.uplo == Uplo::lower) ? given(Slot::a, i, j)
                                                      : std::conj(given(Slot::a, j, i));
          }};
}

long double frobenius_norm(const Matrix& a) {
  long double squares = 0;
  for (Index j = 0; j < a.extent.columns; ++j) {
    for (Index i = 0; i < a.extent.rows; ++i) squares += std::norm(std::complex<long double>(a.at(i, j)));
  }
  return std::sqrt(squares);
}

}  // namespace

Errors errors_of(const Problem& p, const Example::Values& given, const Example::Values& found,
                 std::span<const double> exact) {
  const Index order = std::min(p.m, p.n);
  if (order == 0) return {};
  const auto output = [&](Slot slot) {
    return Matrix{extent_of(p, slot), [&found, slot](Index i, Index j) { return found(slot, i, j); }};
  };
  const auto value = [&](Index i) { return found(Slot::x, 0, i).real(); };
  const long double ulp = is_double(p.type) ? 0x1p-52 : 0x1p-23;
  // A subnormal value has no more digits than this.
  const long double least =
      is_double(p.type) ? std::numeric_limits<double>::min() : std::numeric_limits<float>::min();
  const auto in_ulps = [&](long double error, long double size) {
    return static_cast<double>(error / std::max(size, least) / ulp);
  };
  const Matrix a = input_of(p, given);
  const long double largest = std::max(std::abs(value(0)), std::abs(value(order - 1)));

  Errors errors;
  if (exact.empty()) {
    const long double norm = frobenius_norm(a);
    errors.values = in_ulps(std::abs(frobenius_norm(output(Slot::x)) - norm), norm);
  }
  for (Index i = 0; i < std::ssize(exact); ++i)
    errors.values =
        static_cast<double>(worse(errors.values, in_ulps(std::abs(value(i) - exact[i]), largest)));
  if (p.vectors == Vectors::none) return errors;

  const Matrix u = output(p.op == Op::syev ? Slot::a : Slot::b);
  const Matrix d = p.op == Op::syev ? u : output(Slot::d);
  const Matrix v = p.op == Op::gesvd && p.trans_b == Trans::n ? d.adjoint() : d;
  const Vector x = probe_of(p.n);
  Vector y = v.adjoint() * x;
  y.resize(order);
  for (Index i = 0; i < order; ++i) y[i] = {y[i].re * value(i), y[i].im * value(i)};
  errors.residual = in_ulps(distance(u * y, a * x), largest);
  errors.orthogonality =
      in_ulps(worse(departure_from_orthonormal(u), p.op == Op::syev ? 0 : departure_from_orthonormal(v)), 1);
  return errors;
}

std::optional<std::string> fault_of(const Problem& p, const Example::Values& given,
                                    const Example::Values& found, std::span<const double> exact) {
  if (const double info = found(Slot::info, 0, 0).real(); info != 0) return fmt::format("info is {}", info);
  const Index order = std::min(p.m, p.n);
  for (Index i = 0; i < order; ++i) {
    const double value = found(Slot::x, 0, i).real();
    const double next = i + 1 < order ? found(Slot::x, 0, i + 1).real() : (p.op == Op::syev ? value : 0);
    if (!(p.op == Op::syev ? value <= next : value >= next))
      return fmt::format("value {} is {}, which is out of order", i, value);
  }
  // LAPACK's testers allow 50 times the larger size.
  const double most = 32 + 8.0 * order + 4 * std::sqrt(1.0 * std::max(p.m, p.n));
  const Errors errors = errors_of(p, given, found, exact);
  for (const auto& [error, what] : {std::pair{errors.values, "the values are"},
                                    {errors.residual, "the product of the factors is"},
                                    {errors.orthogonality, "the vectors' orthogonality is"}}) {
    if (!(error <= most)) return fmt::format("{} off by {:.3g} units in the last place", what, error);
  }
  return std::nullopt;
}

}  // namespace tw::spectral
