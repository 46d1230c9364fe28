#include "ops/qr/families/launches.hpp"
#include "ops/qr/families/sampling.hpp"
#include "plan/children.hpp"
#include "plan/small_batch.hpp"

namespace tw::qr {
namespace {

/// A panel of columns at a time: the same operation on the panel, and ORMQR on the columns to its right.
/// A wide panel is in turn cut into narrow ones.
struct PanelsConfig {
  int block = 32;

  static constexpr std::string_view kName = "qr_panels";
  static constexpr Domain kDomain{.operations = {Op::geqrf, Op::orgqr}};
  static constexpr auto parameters() {
    return std::array{Parameter<PanelsConfig>{"block", &PanelsConfig::block}};
  }

  static bool serves(const Problem& p, const DeviceInfo& /*device*/) {
    return reflectors_of(p) <= kLargestBlockedOrder;
  }

  static std::vector<PanelsConfig> space(const Problem& p, const Target& /*target*/) {
    const Index k = reflectors_of(p);
    if (k > 2048) return {{128}, {256}};
    if (k > 256) return {{32}, {16}, {64}, {128}};
    if (k > 32) return {{32}, {16}, {64}};
    return {{32}, {16}, {8}};
  }

  bool fits(const Problem& p, const Target& /*target*/) const { return block >= 4 && block < p.n; }

  double estimate(const Problem& p, const Target& target) const {
    const auto panel_us = [&](Index panel) {
      double us = 0;
      for (Child child : children_at(p, panel * block)) {
        Problem& sample = child.problem;
        if (sample.n == 0) continue;
        sample.m = std::min(coarse(sample.m), kMaxSize);
        if (sample.op == Op::ormqr) sample.n = std::min(coarse(sample.n), kMaxSize);
        // Of a layout, only the alignment of its columns matters.
        sample.a = sample.b = {.alignment = column_alignment(p, Slot::a)};
        sample.x = {};
        us += target.estimate_child(normalized(sample));
      }
      return us;
    };
    const double start_us = launch_us(target.device) + memory_us(target.device, bytes_of(p) / 2);
    // The device idles a little between children, so a single kernel wins a near tie.
    const double idling = p.batch >= kSmallestBatch ? 1.3 : 1.1;
    return (p.op == Op::orgqr ? start_us : 0) +
           idling * sampled_sum(ceil_div(reflectors_of(p), block), panel_us);
  }

  Plan plan(const Problem& p, const Target& target) const {
    Plan plan;
    for (Index first = 0; first < reflectors_of(p); first += block) {
      for (const Child& child : children_at(p, first)) plan.add_child(p, child);
    }
    if (p.op == Op::orgqr) {
      // Q is formed from the last panel to the first.
      plan.steps.emplace_back(segments_launch("orgqr_start", p, {p.m, p.n}, target.device, arguments_of(p)));
      std::ranges::reverse(plan.steps);
    }
    return plan;
  }

 private:
  std::array<Child, 2> children_at(const Problem& p, Index first) const {
    const Index width = std::min<Index>(block, reflectors_of(p) - first);
    const Child panel{.problem = {.op = p.op,
                                  .type = p.type,
                                  .m = p.m - first,
                                  .n = width,
                                  .k = width,
                                  .batch = p.batch,
                                  .a = p.a,
                                  .x = p.x},
                      .a = view_at(p, Slot::a, first, first),
                      .x = view_at(p, Slot::x, 0, first)};
    Child update = panel;
    update.problem.op = Op::ormqr;
    update.problem.trans_a = p.op == Op::geqrf ? Trans::c : Trans::n;
    update.problem.n = p.n - first - width;
    update.problem.b = p.a;
    update.b = view_at(p, Slot::a, first, first + width);
    return {panel, update};
  }
};

}  // namespace

const Family* panels_family() { return FamilyOf<PanelsConfig>::instance(); }

}  // namespace tw::qr
