// No decomposition is exact, and its vectors are not unique. So the example has known values, and is judged
// by its errors. It is a diagonal matrix between two reflectors.
#include <algorithm>
#include <limits>
#include <memory>

#include "ops/spectral/judge.hpp"

namespace tw::spectral {
namespace {

using Complex = std::complex<double>;

constexpr double kNotANumber = std::numeric_limits<double>::quiet_NaN();

double fraction(std::uint64_t seed, Index position) {
  return static_cast<double>(noise(seed, position)) * 0x1p-64;
}

/// Spread values, a tight cluster, repeats, graded values and zeros, all in one matrix. By turns it lies near
/// underflow, near overflow, and at neither.
std::vector<double> hard_values(const Problem& p, Index entry) {
  const double ulp = is_double(p.type) ? 0x1p-52 : 0x1p-23;
  const int reach = is_double(p.type) ? 950 : 90;
  const Index order = std::min(p.m, p.n);
  std::vector<double> values;
  for (Index i = 0; i < order; ++i) {
    const double drawn = fraction(3 * entry, i);
    const std::array kinds = {0.25 + drawn, std::pow(ulp, drawn), 1 + 20 * ulp * drawn, drawn, 0.0, 0.5};
    const double sign = p.op == Op::syev && noise(entry, i) % 3 == 0 ? -1 : 1;
    values.push_back(std::ldexp(sign * kinds[i == 0 ? 0 : (i + entry) % kinds.size()],
                                std::array{-reach, reach, 0}[entry % 3]));
  }
  return values;
}

/// I - w w' is a reflector.
std::vector<Complex> reflector(Type type, Index length, std::uint64_t seed) {
  std::vector<Complex> w;
  long double squares = 0;
  for (Index i = 0; i < length; ++i) {
    w.emplace_back(fraction(seed, 2 * i) - 0.5, is_complex(type) ? fraction(seed, 2 * i + 1) - 0.5 : 0);
    squares += std::norm(w.back());
  }
  for (Complex& element : w) element *= static_cast<double>(std::sqrt(2 / squares));
  return w;
}

/// (I - u u') D (I - v v').
struct Reflected {
  Reflected(const Problem& p, Index entry)
      : diagonal(hard_values(p, entry)),
        sorted(diagonal),
        u(reflector(p.type, p.m, 3 * entry + 1)),
        v(p.op == Op::syev ? u : reflector(p.type, p.n, 3 * entry + 2)) {
    for (std::size_t i = 0; i < diagonal.size(); ++i) middle += std::conj(u[i]) * diagonal[i] * v[i];
    std::ranges::sort(sorted);
    if (p.op == Op::gesvd) std::ranges::reverse(sorted);
  }

  Complex at(Index i, Index j) const {
    const Index order = std::ssize(diagonal);
    Complex element = (i == j ? diagonal[i] : 0) + u[i] * middle * std::conj(v[j]);
    if (i < order) element -= diagonal[i] * v[i] * std::conj(v[j]);
    if (j < order) element -= diagonal[j] * u[i] * std::conj(u[j]);
    return element;
  }

  std::vector<double> diagonal, sorted;
  std::vector<Complex> u, v;
  Complex middle;  ///< u' D v.
};

}  // namespace

Example example(const Problem& p, Index entry) {
  const auto matrix = std::make_shared<const Reflected>(p, entry);
  const Example::Values given = [matrix, is_triangle = p.op == Op::syev, uplo = p.uplo](Slot, Index i,
                                                                                        Index j) {
    return is_triangle && (uplo == Uplo::lower ? i < j : i > j) ? kNotANumber : matrix->at(i, j);
  };
  return {.before = given,
          .after = [](Slot, Index, Index) { return kNotANumber; },
          .fault = [=](const Example::Values& found) { return fault_of(p, given, found, matrix->sorted); }};
}

}  // namespace tw::spectral
