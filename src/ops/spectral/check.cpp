#include <limits>

#include "measure/residual_check.hpp"
#include "ops/spectral/judge.hpp"

namespace tw::spectral {
namespace {

using namespace check;

/// One element is NaN. It must show in `info` or in the values, and must not reach the rest of the batch.
Example not_finite(const Problem& p, Index entry) {
  Example example = example_of(p, entry);
  const Index order = std::min(p.m, p.n);
  if (order == 0) return example;
  const auto place = static_cast<Index>(noise(entry, order) % order);
  example.before = [place, before = example.before](Slot slot, Index row, Index column) {
    return row == place && column == place ? std::numeric_limits<double>::quiet_NaN()
                                           : before(slot, row, column);
  };
  example.fault = [order](const Example::Values& found) -> std::optional<std::string> {
    bool shows = found(Slot::info, 0, 0) != 0.0;
    for (Index i = 0; i < order; ++i) shows |= std::isnan(found(Slot::x, 0, i).real());
    if (shows) return std::nullopt;
    return "A holds NaN, but neither info nor the values show it";
  };
  return example;
}

/// Uniform and, for SYEV, Hermitian. A graded one starts near overflow.
Example random_matrix(const Problem& p, Index entry, Scaling scaling) {
  const Index lines = std::max(p.m, p.n);
  const Scales scales(p.type, lines, scaling);
  const double top = Scales(p.type, 1, scaling == Scaling::graded ? Scaling::huge : Scaling::none).of(0);
  return {[=, type = p.type, is_hermitian = p.op == Op::syev](Slot slot, Index row, Index column) {
    std::complex<double> value = uniform(type, slot, entry, row, column);
    if (is_hermitian) value = (value + std::conj(uniform(type, slot, entry, column, row))) / 2.0;
    return top * scales.of(row) * top * scales.of(column) * value;
  }};
}

std::optional<std::string> random_fault(const Problem& p, const HostOperands& before,
                                        const HostOperands& after) {
  const auto values_of = [](const HostOperands& host) {
    return [&host](Slot slot, Index row, Index column) { return host[slot].get(row, column); };
  };
  return fault_of(p, values_of(before), values_of(after));
}

}  // namespace

check::Method check_method(const DeviceInfo& /*device*/, const Problem& p) {
  return residual_method(p, {.failing = not_finite, .random = random_matrix, .fault = random_fault});
}

}  // namespace tw::spectral
