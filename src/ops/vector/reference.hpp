#pragma once

#include <vector>

#include "ops/vector/data.hpp"

namespace tw::vector {

template <class Real>
Real conjugate_if(bool /*condition*/, Real value) {
  return value;
}
template <class Real>
std::complex<Real> conjugate_if(bool condition, std::complex<Real> value) {
  return condition ? std::conj(value) : value;
}

/// What one entry of a batch must come to, on the host. `Before` gives a Number for a slot, a row and a
/// column of the operands as they were. `docs/accuracy.md` has the bounds.
template <class Before>
class Reference {
 public:
  using Number = std::invoke_result_t<Before, Slot, Index, Index>;
  using Real = decltype(std::abs(Number()));

  struct Expected {
    Number value;
    /// How far a right result may be off, in units of roundoff, for inputs of about 1.
    Real bound = 0;
    /// Whether small integers give the very value.
    bool is_exact = true;
  };

  Reference(const Problem& problem, Before before)
      : p_(problem), storing_(problem), before_(std::move(before)) {
    if (kSolves.contains(p_.op)) {
      solve();
    } else if ((kProducts | kTriangularProducts).contains(p_.op)) {
      multiply();
    }
    if (kReductions.contains(p_.op)) reduce();
    if (p_.op == Op::rotg) make_rotation();
    if (p_.op == Op::rotmg) make_modified_rotation();
  }

  /// For a stored element of an operand that is written. Only an update asks `before` about A here.
  Expected after(Slot slot, Index row, Index column, Number alpha, Number beta) const {
    if (kReductions.contains(p_.op)) return reduction_;
    if (kUpdates.contains(p_.op)) return {updated(row, column, alpha), 128};
    if (kRotations.contains(p_.op)) {
      const Number value =
          values_[slot == Slot::result ? 4 + row
                                       : (is_matrix(slot) ? 0 : 2) + (slot == Slot::b || slot == Slot::y)];
      return {value, 32 * (std::abs(value) + 1), false};
    }
    const Index i = in_memory(slot, column);
    if (kMaps.contains(p_.op)) return {mapped(slot, i, alpha, beta), 128};
    const Real terms = std::min(storing_.bandwidth(), length_of(p_, Slot::x)) * (is_complex(p_.type) ? 2 : 1);
    if (kSolves.contains(p_.op)) return {values_[i], 64 * (std::sqrt(terms) + 4)};
    if (kTriangular.contains(p_.op)) return {values_[i], 16 * (terms + 4)};
    const Number kept = beta == Number() ? Number() : beta * at(Slot::y, i);
    return {alpha * values_[i] + kept,
            size(alpha) * (8 * (terms + 4) + 16 * size(values_[i])) + 16 * size(kept)};
  }

 private:
  static Real size(Number z) { return std::abs(std::real(z)) + std::abs(std::imag(z)); }

  /// Where a vector has its element i, and the other way round.
  Index in_memory(Slot slot, Index i) const {
    return p_.vector(slot).inc < 0 ? length_of(p_, slot) - 1 - i : i;
  }
  Number at(Slot slot, Index i) const { return before_(slot, 0, in_memory(slot, i)); }

  Number element(Index i, Index j) const {
    if (i == j && p_.diag == Diag::unit) return 1;
    const auto [row, column] = storing_.place_of(i, j);
    const Number stored = before_(Slot::a, row, column);
    if (i == j && structure_of(p_.op) == Structure::hermitian) return std::real(stored);
    return conjugate_if(p_.conjugated != (p_.trans_a == Trans::c), stored);
  }

  void multiply() {
    const bool mirrors = is_mirrored(p_.op);
    values_.resize(length_of(p_, output_of(p_)));
    for (Index j = 0; j < p_.n; ++j) {
      const auto [first, end] = storing_.rows_of(j);
      if (first >= end) continue;
      if (p_.trans_a == Trans::n) {
        const Number factor = at(Slot::x, j);
        for (Index i = first; i < end; ++i) values_[i] += element(i, j) * factor;
      }
      if (p_.trans_a == Trans::n && !mirrors) continue;
      Number sum = 0;
      for (Index i = first; i < end; ++i) {
        if (i != j || !mirrors) sum += conjugate_if(mirrors, element(i, j)) * at(Slot::x, i);
      }
      values_[j] += sum;
    }
  }

  void solve() {
    const bool by_rows = p_.trans_a == Trans::n;
    values_.resize(p_.n);
    for (Index step = 0; step < p_.n; ++step) {
      const Index i = by_rows == (p_.uplo == Uplo::lower) ? step : p_.n - 1 - step;
      const auto [first, end] = by_rows ? storing_.columns_of(i) : storing_.rows_of(i);
      Number rest = at(Slot::x, i);
      for (Index k = first; k < end; ++k) {
        if (k != i) rest -= (by_rows ? element(i, k) : element(k, i)) * values_[k];
      }
      values_[i] = rest / element(i, i);
    }
  }

  Number updated(Index row, Index column, Number alpha) const {
    const auto [i, j] = storing_.element_at(row, column).value_or(Place{});
    const bool is_hermitian = structure_of(p_.op) == Structure::hermitian;
    const auto outer = [&, i = i, j = j](Slot left, Slot right) {
      return conjugate_if(p_.conjugated,
                          at(left, i) * conjugate_if(is_hermitian || p_.op == Op::gerc, at(right, j)));
    };
    Number sum = before_(Slot::a, row, column) +
                 alpha * outer(Slot::x, kRank1Updates.contains(p_.op) ? Slot::x : Slot::y);
    if (kRank2Updates.contains(p_.op)) sum += conjugate_if(true, alpha) * outer(Slot::y, Slot::x);
    return is_hermitian && i == j ? std::real(sum) : sum;
  }

  Number mapped(Slot slot, Index i, Number alpha, Number beta) const {
    const Number x = at(Slot::x, i);
    if (p_.op == Op::scal) return alpha * x;
    if (p_.op == Op::copy) return x;
    const Number y = at(Slot::y, i);
    if (p_.op == Op::axpy) return alpha * x + y;
    if (p_.op == Op::swap) return slot == Slot::x ? y : x;
    if (p_.op == Op::rot) return slot == Slot::x ? alpha * x + beta * y : alpha * y - beta * x;
    const auto h = [&](Index k) { return before_(Slot::a, k, 0); };
    const Real flag = std::real(h(0));
    if (flag == -2) return slot == Slot::x ? x : y;
    if (flag < 0) return slot == Slot::x ? h(1) * x + h(3) * y : h(2) * x + h(4) * y;
    if (flag == 0) return slot == Slot::x ? x + h(3) * y : h(2) * x + y;
    return slot == Slot::x ? h(1) * x + y : h(4) * y - x;
  }

  void reduce() {
    const Index n = length_of(p_, Slot::x);
    Number sum = 0;
    Real largest = -1;
    for (Index i = 0; i < n; ++i) {
      const Number x = at(Slot::x, i);
      if (kDots.contains(p_.op)) sum += conjugate_if(p_.op == Op::dotc, x) * at(Slot::y, i);
      if (p_.op == Op::nrm2) sum += std::norm(x);
      if (p_.op == Op::asum) sum += size(x);
      if (p_.op != Op::iamax) continue;
      // Sizes tie as they do in the problem's own precision.
      const Real own = is_double(p_.type) ? static_cast<double>(size(x)) : static_cast<float>(size(x));
      if (own > largest) sum = static_cast<Real>(i + 1);
      largest = std::max(largest, own);
    }
    const Real relative = 16 + 2 * std::sqrt(static_cast<Real>(n));
    if (p_.op == Op::nrm2) sum = std::sqrt(sum);
    if (p_.op == Op::iamax) {
      reduction_ = {sum};
    } else {
      const Real cancelled = kDots.contains(p_.op) ? 16 * (n + 4) : 0;
      reduction_ = {sum, cancelled + relative * size(sum),
                    p_.op != Op::nrm2 && (is_double(p_.type) || size(sum) < 0x1p23)};
    }
  }

  /// Sets a, b, c and s.
  void make_rotation() {
    const Number a = before_(Slot::a, 0, 0);
    const Number b = before_(Slot::b, 0, 0);
    const bool a_leads = is_complex(p_.type) || std::abs(a) > std::abs(b);
    const Number r = (a_leads ? a / std::abs(a) : b / std::abs(b)) * std::hypot(std::abs(a), std::abs(b));
    const Number s = conjugate_if(true, b / r);
    values_ = {r, is_complex(p_.type) ? b : a_leads ? s : r / a, std::real(a / r), s};
  }

  /// Sets d1, d2, x1, y1 and the five parameters, for weights that need no rescaling.
  void make_modified_rotation() {
    values_ = {before_(Slot::a, 0, 0), before_(Slot::b, 0, 0), at(Slot::x, 0), at(Slot::y, 0)};
    for (Index k = 0; k < 5; ++k) values_.push_back(before_(Slot::result, k, 0));
    const auto [d1, d2, x, y] = std::tuple(values_[0], values_[1], values_[2], values_[3]);
    const Number whole = d1 * x * x + d2 * y * y;
    const bool x_leads = std::abs(d1 * x * x) > std::abs(d2 * y * y);
    const Number share = (x_leads ? d1 * x * x : d2 * y * y) / whole;
    values_[0] = (x_leads ? d1 : d2) * share;
    values_[1] = (x_leads ? d2 : d1) * share;
    values_[2] = (x_leads ? x : y) / share;
    values_[4] = x_leads ? 0 : 1;
    values_[x_leads ? 6 : 8] = x_leads ? -y / x : x / y;
    values_[x_leads ? 7 : 5] = x_leads ? d2 * y / (d1 * x) : d1 * x / (d2 * y);
  }

  const Problem& p_;
  Storing storing_;
  Before before_;
  /// op(A) x, the solution, or a rotation.
  std::vector<Number> values_;
  Expected reduction_;
};

/// An alpha and a beta that are not 0 or 1, in the kinds that the operation takes.
inline std::pair<std::complex<double>, std::complex<double>> telling_scalars(const Problem& p) {
  const auto of_kind = [&](ScalarKind kind, std::complex<double> value,
                           double absent) -> std::complex<double> {
    if (kind == ScalarKind::absent) return absent;
    return kind == ScalarKind::any && is_complex(p.type) ? value : value.real();
  };
  return {of_kind(operation_of(p.op).alpha, {-2, 1}, 1), of_kind(operation_of(p.op).beta, {3, -1}, 0)};
}

}  // namespace tw::vector
