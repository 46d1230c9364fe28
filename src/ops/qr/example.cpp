#include "ops/qr/example.hpp"

#include <fmt/core.h>

#include "ops/qr/operation.hpp"

namespace tw::qr {
namespace {

/// Its range holds the square of any double.
using Wide = long double;
using WideVector = std::vector<std::complex<Wide>>;
using Fault = std::optional<std::string>;

/// From -1 to 1 in each part, and exact in every type.
std::complex<double> drawn(Type type, std::uint64_t seed, Index row, Index column) {
  const std::uint64_t bits = noise(seed, row + (column << 31));
  const auto part = [&](int shift) { return static_cast<std::int16_t>(bits >> shift) * 0x1p-15; };
  return {part(0), is_complex(type) ? part(16) : 0};
}

/// Reflectors whose tails hold one size with random signs, so that tau needs no sum.
struct DrawnReflectors {
  Type type;
  Index m;
  std::uint64_t seed;

  /// Keeps the tail's norm under 1, as GEQRF does.
  double size(Index j) const {
    const double share = static_cast<double>(8 + noise(seed, j) % 8) / (is_complex(type) ? 23 : 16);
    return static_cast<float>(share / std::sqrt(static_cast<double>(m - j)));
  }

  std::complex<double> tail(Index row, Index j) const {
    const std::complex<double> signs = drawn(type, seed, row, j);
    const double part = size(j);
    return {std::copysign(part, signs.real()), is_complex(type) ? std::copysign(part, signs.imag()) : 0};
  }

  /// H is unitary where the real part of 1 / tau is v' v / 2. Some are the identity.
  std::complex<double> tau(Index j) const {
    if (j % 7 == 5) return 0;
    const double square = 1 + static_cast<double>(m - j - 1) * std::norm(tail(0, j));
    return 1.0 / std::complex(square / 2, drawn(type, seed, 0, j).imag() / 2);
  }
};

Wide square_of(std::complex<Wide> value) { return value.real() * value.real() + value.imag() * value.imag(); }

Wide norm_of(const WideVector& vector) {
  Wide sum = 0;
  for (const std::complex<Wide>& value : vector) sum += square_of(value);
  return std::sqrt(sum);
}

/// Compares the two sides of an identity on one random combination of their columns, in O(m n).
class Judge {
 public:
  Judge(const Problem& p, const Example::Values& before, const Example::Values& found)
      : p_(p), before_(before), found_(found), column_(p.m), given_(p.m), result_(p.m) {}

  Fault fault() {
    combine_columns();
    if (fault_) return fault_;
    const Wide size = std::sqrt(weights_);
    if (p_.op == Op::geqrf) {
      reflect(found_, false, result_);
    } else {
      reflect(before_, p_.trans_a != Trans::n, given_);
    }
    if (fault_) return fault_;
    for (Index i = 0; i < p_.m; ++i) result_[i] -= given_[i];
    const Wide error = norm_of(result_);
    if (error <= allowed_roundings() * unit_roundoff() * size) return std::nullopt;
    return fmt::format("the residual is {:.3g} roundings",
                       static_cast<double>(error / size / unit_roundoff()));
  }

 private:
  double unit_roundoff() const { return is_double(p_.type) ? 0x1p-53 : 0x1p-24; }

  /// LAPACK's testers allow 30 m, which for a tall matrix would let anything pass.
  double allowed_roundings() const {
    const auto m = static_cast<double>(p_.m);
    return std::min(30 * m, 60 + 10 * std::sqrt(m));
  }

  /// `given_` is of A, of the identity or of B, and `result_` of R, of Q or of the new B.
  void combine_columns() {
    const Slot slot = p_.op == Op::ormqr ? Slot::b : Slot::a;
    // Under this norm, a column's elements are rounded as subnormal numbers are.
    const Wide least_norm = (is_double(p_.type) ? 0x1p-1022L : 0x1p-126L) *
                            std::sqrt(static_cast<Wide>(p_.m) * std::max<Index>(reflectors_of(p_), 1));
    for (Index j = 0; j < p_.n; ++j) {
      for (Index i = 0; i < p_.m; ++i)
        column_[i] = p_.op == Op::orgqr ? (i == j ? 1 : 0) : before_(slot, i, j);
      const double random = drawn(Type::f64, 0, 0, j).real();
      const Wide share = random + std::copysign(1.0, random);
      const Wide weight = share / std::max(norm_of(column_), least_norm);
      weights_ += share * share;
      for (Index i = 0; i < p_.m; ++i) given_[i] += weight * column_[i];
      const Index rows = p_.op == Op::geqrf ? std::min(j + 1, p_.m) : p_.m;
      for (Index i = 0; i < rows; ++i) result_[i] += weight * std::complex<Wide>(found_(slot, i, j));
      if (p_.op == Op::geqrf && j < p_.m && found_(slot, j, j).imag() != 0)
        fault_ = fmt::format("R({0}, {0}) is not real", j);
    }
  }

  /// Multiplies `x` by Q or by Q'.
  void reflect(const Example::Values& factors, bool adjoint, WideVector& x) {
    const Index k = reflectors_of(p_);
    for (Index step = 0; step < k; ++step) {
      const Index j = adjoint ? step : k - 1 - step;
      const std::complex<Wide> tau = factors(Slot::x, 0, j);
      std::complex<Wide> product = 0;
      Wide square = 0;
      for (Index i = j; i < p_.m; ++i) {
        column_[i] = i == j ? 1 : factors(Slot::a, i, j);
        product += std::conj(column_[i]) * x[i];
        square += square_of(column_[i]);
      }
      if (p_.op == Op::geqrf) judge_reflector(j, tau, square);
      product *= adjoint ? std::conj(tau) : tau;
      for (Index i = j; i < p_.m; ++i) x[i] -= product * column_[i];
    }
  }

  /// `square` is v' v.
  void judge_reflector(Index j, std::complex<Wide> tau, Wide square) {
    // The norm of H' H - I.
    const Wide error = std::abs(square_of(tau) * square - 2 * tau.real()) * square;
    if (!(error <= allowed_roundings() * unit_roundoff())) {
      fault_ = fmt::format("reflector {} is {:.3g} roundings from orthogonal", j,
                           static_cast<double>(error / unit_roundoff()));
    } else if (square_of(tau) != 0 && tau.real() < 1 - 8 * unit_roundoff()) {
      fault_ = fmt::format("R({0}, {0}) does not have LAPACK's sign", j);
    }
  }

  const Problem& p_;
  const Example::Values& before_;
  const Example::Values& found_;
  WideVector column_;
  WideVector given_;
  WideVector result_;
  Wide weights_ = 0;  ///< The squared norm of the combination, for columns of norm 1.
  Fault fault_;
};

}  // namespace

Fault fault_of(const Problem& p, const Example::Values& before, const Example::Values& found) {
  return Judge(p, before, found).fault();
}

Example example_from(const Problem& p, Example::Values before) {
  return {.before = before,
          .after = [](Slot, Index, Index) { return std::complex<double>(NAN); },
          .fault = [p, before](const Example::Values& found) { return fault_of(p, before, found); }};
}

Example example(const Problem& p, Index entry) {
  const DrawnReflectors reflectors{p.type, p.m, 2 * static_cast<std::uint64_t>(entry) + 1};
  return example_from(p, [reflectors, k = p.k](Slot slot, Index row, Index column) {
    if (slot == Slot::x) return reflectors.tau(column);
    if (slot == Slot::a && row > column && column < k) return reflectors.tail(row, column);
    return drawn(reflectors.type, reflectors.seed + 1, row, column);
  });
}

}  // namespace tw::qr
