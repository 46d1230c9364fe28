#include "ops/inverse/example.hpp"

#include "ops/lu/example.hpp"

namespace tw::inverse {
namespace {

/// At one order, the examples of GESV and GETRI have the same factors. One starts from their product, and the
/// other ends with its inverse.
Example joined(const Problem& p, Index entry, Example (*example_of_lu)(const Problem&, Index)) {
  const auto as = [&](Op op) {
    return example_of_lu(normalized({.op = op, .type = p.type, .m = p.n, .n = p.n}), entry);
  };
  return {as(Op::gesv).before, as(Op::getri).after};
}

}  // namespace

Example example(const Problem& problem, Index entry) { return joined(problem, entry, lu::example); }
Example singular_example(const Problem& problem, Index entry) {
  return joined(problem, entry, lu::singular_example);
}

}  // namespace tw::inverse
