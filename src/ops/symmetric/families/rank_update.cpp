#include <algorithm>

#include "ops/symmetric/operation.hpp"
#include "plan/children.hpp"
#include "plan/roofline.hpp"

namespace tw {
namespace {

/// SYRK and HERK as one GEMMT, SYR2K and HER2K as two.
struct RankUpdateConfig {
  static constexpr std::string_view kName = "rank_update";
  static constexpr Domain kDomain{.operations = symmetric::kRankUpdates};
  static constexpr auto parameters() { return std::array<Parameter<RankUpdateConfig>, 0>{}; }

  static std::vector<RankUpdateConfig> space(const Problem& /*p*/, const Target& /*target*/) { return {{}}; }
  bool fits(const Problem& /*p*/, const Target& /*target*/) const { return true; }

  double estimate(const Problem& p, const Target& target) const {
    return estimate_children(plan(p, target), target) +
           (symmetric::is_hermitian(p) ? launch_us(target.device) : 0);
  }

  Plan plan(const Problem& p, const Target& target) const {
    const bool has_b = operation_of(p.op).has(Slot::b);
    Plan plan;
    plan.add_child(p, product(p, Slot::a, has_b ? Slot::b : Slot::a));
    if (has_b && p.k > 0) {
      Child second = product(p, Slot::b, Slot::a);
      second.alpha.conjugate = symmetric::is_hermitian(p);
      second.beta = constant_argument(p, 1);
      plan.add_child(p, second);
    }
    if (symmetric::is_hermitian(p)) plan.steps.emplace_back(real_diagonal(p, target.device));
    return plan;
  }

 private:
  /// op(left) times the transpose, or conjugate transpose, of op(right).
  static Child product(const Problem& p, Slot left, Slot right) {
    Child child{
        .problem = p, .a = {left}, .b = {right}, .alpha = alpha_argument(p), .beta = beta_argument(p)};
    child.problem.op = Op::gemmt;
    child.problem.trans_b = p.trans_a != Trans::n ? Trans::n : symmetric::mirroring(p);
    child.problem.a = p.layout(left);
    child.problem.b = p.layout(right);
    return child;
  }

  static Launch real_diagonal(const Problem& p, const DeviceInfo& device) {
    const int threads = std::min(128, device.max_block_threads);
    Launch launch{
        .kernel = {"portable/level3/real_diagonal.cl", "real_diagonal"},
        .blocks = ceil_div(p.n * p.batch, threads),
        .threads = threads,
        .arguments = {alpha_argument(p), beta_argument(p), matrix_argument(p, Slot::d), p.n, p.k, p.batch}};
    launch.kernel.define("IN_TYPE", p.type).define("THREADS", threads);
    return launch;
  }
};

}  // namespace

const Family* rank_update_family() { return FamilyOf<RankUpdateConfig>::instance(); }

}  // namespace tw
