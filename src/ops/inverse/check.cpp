#include "measure/residual_check.hpp"
#include "ops/inverse/example.hpp"

namespace tw::inverse {
namespace {

using namespace check;

/// A dominant diagonal with its rows rotated. It needs interchanges, but its factors do not grow, so the
/// residual may be judged by the size of A.
Example random_matrix(const Problem& p, Index entry, Scaling /*scaling*/) {
  const double off_diagonal = 0.5 / std::sqrt(static_cast<double>(p.n));
  return {[=](Slot slot, Index row, Index column) {
    const std::complex<double> value = uniform(p.type, slot, entry, row, column);
    return (row + entry + 1) % p.n == column ? 0.4 * value + 1.5 : off_diagonal * value;
  }};
}

std::optional<std::string> residual_fault(const Problem& p, const HostOperands& before,
                                          const HostOperands& after) {
  if (after[Slot::info].get(0, 0) != 0.0) return "info is not 0";
  const Probe x = Probe::drawn(p.n);
  return mismatch(p.type, times(after[Slot::b], times(before[Slot::a], x)), x, "the inverse times A");
}

}  // namespace

check::Method check_method(const DeviceInfo& /*device*/, const Problem& p) {
  return residual_method(p, {.failing = singular_example, .random = random_matrix, .fault = residual_fault});
}

}  // namespace tw::inverse
