#include <memory>

#include "ops/vector/reference.hpp"

namespace tw::vector {

Example example(const Problem& given, Index entry) {
  struct Known {
    Problem problem;
    Reference<Inputs> reference;
    Known(const Problem& p, const Inputs& inputs) : problem(p), reference(problem, inputs) {}
  };
  const Inputs inputs(given, Data::integers, entry);
  const auto [alpha, beta] = telling_scalars(given);
  const bool overwrites_y = kProducts.contains(given.op) && !given.reads_c;
  const auto before = [=](Slot slot, Index row, Index column) {
    return slot == Slot::y && overwrites_y ? NAN : inputs(slot, row, column);
  };
  Example made{.before = before, .alpha = alpha, .beta = given.reads_c ? beta : 0};
  made.after = [known = std::make_shared<Known>(given, inputs), alpha = made.alpha, beta = made.beta](
                   Slot slot, Index row, Index column) {
    return known->reference.after(slot, row, column, alpha, beta).value;
  };
  // Roots and quotients are rounded.
  if (given.op == Op::nrm2 || kRotations.contains(given.op))
    made.tolerance = is_double(given.type) ? 0x1p-48 : 0x1p-19;
  return made;
}

}  // namespace tw::vector
