#include "plan/composite.hpp"

namespace tw::inverse {
namespace {

/// Factors a copy of A in scratch, and inverts from there.
struct MatinvConfig : Composite<MatinvConfig> {
  static constexpr std::string_view kName = "matinv";
  static constexpr Domain kDomain{.operations = {Op::matinv}};

  bool fits(const Problem& p, const Target& target) const {
    return plan(p, target).scratch_bytes <= target.scratch_limit;
  }

  Plan plan(const Problem& p, const Target& /*target*/) const {
    Plan plan;
    const View factors = plan.reserve(p.n * p.n * size_of(p.type) * p.batch);
    const View pivots = plan.reserve(p.n * size_of(Type::i32) * p.batch);
    const std::vector<Problem> parts = operation_of(p.op).parts(p);
    plan.add_child(p, copy_child(p, factors, parts.front().a));
    for (const Problem& part : parts) plan.add_child(p, {.problem = part, .a = factors, .pivots = pivots});
    return plan;
  }

 private:
  /// A product with nothing to multiply copies C to D.
  static Child copy_child(const Problem& p, View to, const Layout& layout) {
    return {.problem = {.type = p.type, .m = p.n, .n = p.n, .batch = p.batch, .c = p.a, .d = layout},
            .c = {Slot::a},
            .d = to,
            .alpha = constant_argument(p, 1),
            .beta = constant_argument(p, 1)};
  }
};

}  // namespace

std::vector<const Family*> families() { return {FamilyOf<MatinvConfig>::instance()}; }

}  // namespace tw::inverse
