#include "measure/residual_check.hpp"
#include "ops/cholesky/example.hpp"

namespace tw::cholesky {
namespace {

using namespace check;

Part stored_part(const Problem& p, Diagonal diagonal = Diagonal::stored) { return {p.uplo, diagonal}; }

/// L L' x or U' U x.
Probe times_factors(const Problem& p, const HostMatrix& factor, const Probe& x) {
  const bool lower = p.uplo == Uplo::lower;
  const Probe between = times(factor, stored_part(p), lower ? Trans::c : Trans::n, x);
  return times(factor, stored_part(p), lower ? Trans::n : Trans::c, between);
}

/// A dominant diagonal makes it definite, and well conditioned as a factor.
Example random_system(const Problem& p, Index entry, Scaling scaling) {
  const Scales scales(p.type, p.m, p.op == Op::potrf ? scaling : Scaling::none);
  const double off_diagonal = 0.3 / std::sqrt(static_cast<double>(p.m));
  return {[=](Slot slot, Index row, Index column) {
    const std::complex<double> value = uniform(p.type, slot, entry, row, column);
    if (slot == Slot::b) return value;
    return scales.of(row) * scales.of(column) *
           (row == column ? 1.5 + 0.4 * value.real() : off_diagonal * value);
  }};
}

std::optional<std::string> residual_fault(const Problem& p, const HostOperands& before,
                                          const HostOperands& after) {
  if (p.op != Op::potrs) {
    if (after[Slot::info].get(0, 0) != 0.0) return "info is not 0";
    const Probe x = Probe::drawn(p.m);
    const Probe expected = times(before[Slot::a], stored_part(p), Trans::n, x) +
                           times(before[Slot::a], stored_part(p, Diagonal::zero), Trans::c, x);
    if (auto fault = mismatch(p.type, times_factors(p, after[Slot::a], x), expected, "the factors' product"))
      return fault;
  }
  if (p.op == Op::potrf) return std::nullopt;
  const Probe x = Probe::drawn(p.n);
  return mismatch(p.type, times_factors(p, after[Slot::a], times(after[Slot::b], x)),
                  times(before[Slot::b], x), "A times the solution");
}

}  // namespace

check::Method check_method(const DeviceInfo& /*device*/, const Problem& p) {
  return residual_method(p, {.failing = p.op == Op::potrs ? nullptr : indefinite_example,
                             .random = random_system,
                             .fault = residual_fault});
}

}  // namespace tw::cholesky
