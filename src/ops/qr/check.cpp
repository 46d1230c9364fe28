#include "measure/residual_check.hpp"
#include "ops/qr/example.hpp"

namespace tw::qr {
namespace {

using namespace check;

/// Columns that are zero, repeated, sums of others or nearly parallel, among independent ones. In a batch,
/// some matrices have rank 1 or 0.
Example deficient_example(const Problem& p, Index entry) {
  return example_from(p, [type = p.type, entry](Slot slot, Index row, Index column) -> std::complex<double> {
    const auto drawn = [&](Index which) { return uniform(type, slot, entry, row, which); };
    if (entry % 8 == 2) return 0;
    if (entry % 8 == 4) return drawn(0) * static_cast<double>(1 + column % 5);
    switch ((column + entry / 2) % 6) {
      case 1:
        return drawn(0);
      case 2:
        return 0;
      case 3:
        return drawn(0) + drawn(column) * (is_double(type) ? 0x1p-40 : 0x1p-16);
      case 5:
        return drawn(0) - drawn(column - 1);
      default:
        return drawn(column);
    }
  });
}

/// A graded matrix has graded rows, and columns near both ends of the range. Reflectors are never scaled.
Example random_example(const Problem& p, Index entry, Scaling scaling) {
  const double reach = is_double(p.type) ? 990 : 100;
  return {[=, reflectors = example(p, entry).before](Slot slot, Index row, Index column) {
    if (slot != (p.op == Op::geqrf ? Slot::a : Slot::b)) return reflectors(slot, row, column);
    const double graded = reach * std::array{0.0, 1.0, -1.0, 0.5, -0.7}[column % 5] - 20.0 * row / p.m;
    const double exponent = std::array{graded, -reach, reach, 0.0}[static_cast<std::size_t>(scaling)];
    return uniform(p.type, slot, entry, row, column) * std::ldexp(1.0, static_cast<int>(exponent));
  }};
}

std::optional<std::string> residual_fault(const Problem& p, const HostOperands& before,
                                          const HostOperands& after) {
  const auto values_of = [](const HostOperands& operands) {
    return [&operands](Slot slot, Index row, Index column) { return operands[slot].get(row, column); };
  };
  return fault_of(p, values_of(before), values_of(after));
}

}  // namespace

check::Method check_method(const DeviceInfo& /*device*/, const Problem& p) {
  return residual_method(p, {.failing = p.op == Op::geqrf ? deficient_example : nullptr,
                             .random = random_example,
                             .fault = residual_fault});
}

}  // namespace tw::qr
