#include <fmt/core.h>

#include "measure/residual_check.hpp"
#include "ops/lu/example.hpp"

namespace tw::lu {
namespace {

using namespace check;

constexpr Part kLower{Uplo::lower, Diagonal::unit};
constexpr Part kUpper{Uplo::upper, Diagonal::stored};

bool factors(const Problem& p) { return operation_of(p.op).operand(Slot::a)->is_written(); }

Index partner_of(const HostMatrix& pivots, Index row) {
  return static_cast<Index>(pivots.get(row, 0).real()) - 1;
}

/// op(A) x, for the A that has these factors.
Probe times_factors(const HostOperands& f, Trans trans, Probe x) {
  const HostMatrix& a = f[Slot::a];
  const HostMatrix& pivots = f[Slot::pivots];
  if (trans != Trans::n) {
    for (Index i = 0; i < pivots.extent.rows; ++i) std::swap(x[i], x[partner_of(pivots, i)]);
    return times(a, kUpper, trans, times(a, kLower, trans, x));
  }
  x = times(a, kUpper, trans, x);
  x.resize(a.extent.columns);  // L and U of a rectangle share its shorter side
  x = times(a, kLower, trans, x);
  for (Index i = pivots.extent.rows; i-- > 0;) std::swap(x[i], x[partner_of(pivots, i)]);
  return x;
}

/// A matrix to factor is uniform. Given factors are well conditioned, and their pivots are random.
Example random_system(const Problem& p, Index entry, Scaling scaling) {
  const Scales scales(p.type, std::max(p.m, p.n), p.op == Op::getrf ? scaling : Scaling::none);
  const double off_diagonal = 0.5 / std::sqrt(static_cast<double>(p.m));
  return {[=, is_factored = !factors(p)](Slot slot, Index row, Index column) -> std::complex<double> {
    if (slot == Slot::pivots) return static_cast<double>(row + 1 + noise(entry, row) % (p.m - row));
    const std::complex<double> value = uniform(p.type, slot, entry, row, column);
    if (slot == Slot::b || !is_factored) return scales.of(row) * scales.of(column) * value;
    return row == column ? 0.4 * value + (value.real() < 0 ? -1.0 : 1.0) : off_diagonal * value;
  }};
}

std::optional<std::string> factors_fault(const Problem& p, const HostOperands& before,
                                         const HostOperands& after) {
  const HostMatrix& a = after[Slot::a];
  for (Index j = 0; j < after[Slot::pivots].extent.rows; ++j) {
    const Index partner = partner_of(after[Slot::pivots], j);
    if (partner < j || partner >= p.m) return fmt::format("pivot {} is {}", j, partner + 1);
  }
  // Complex pivots are chosen by |re| + |im|.
  if (largest_element(a, kLower) > (is_complex(p.type) ? std::sqrt(2.0) : 1) * (1 + 1e-6))
    return "an element of L is larger than partial pivoting allows";
  const Probe x = Probe::drawn(a.extent.columns);
  return mismatch(p.type, times_factors(after, Trans::n, x), times(before[Slot::a], x),
                  "the factors' product");
}

std::optional<std::string> residual_fault(const Problem& p, const HostOperands& before,
                                          const HostOperands& after) {
  // Among a million small random matrices, one may be singular to the last bit.
  const Index info = p.op == Op::getrs ? 0 : static_cast<Index>(after[Slot::info].get(0, 0).real());
  if (info < 0 || info > std::min(p.m, after[Slot::a].extent.columns) ||
      (info > 0 && after[Slot::a].get(info - 1, info - 1) != 0.0))
    return fmt::format("info is {}, which is no zero of U", info);
  if (auto fault = factors(p) ? factors_fault(p, before, after) : std::nullopt) return fault;
  if (p.op == Op::getrf || info > 0) return std::nullopt;
  const Probe x = Probe::drawn(p.n);
  if (p.op == Op::getri)
    return mismatch(p.type, times(after[Slot::b], times_factors(after, Trans::n, x)), x,
                    "the inverse times A");
  return mismatch(p.type, times_factors(after, p.trans_a, times(after[Slot::b], x)),
                  times(before[Slot::b], x), "A times the solution");
}

}  // namespace

check::Method check_method(const DeviceInfo& /*device*/, const Problem& p) {
  return residual_method(p, {.failing = p.op == Op::getrs ? nullptr : singular_example,
                             .random = random_system,
                             .fault = residual_fault});
}

}  // namespace tw::lu
