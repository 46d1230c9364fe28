#include "ops/lu/families/right_looking.hpp"
#include "plan/children.hpp"

namespace tw::lu {
namespace {

/// For every device: panels are factored in global memory, and all updates are GEMMs.
struct BlockedConfig {
  int width = 32;
  int outer = 0;

  static constexpr std::string_view kName = "getrf_blocked";
  static constexpr Domain kDomain{.operations = {Op::getrf}};
  static constexpr auto parameters() {
    return std::to_array<Parameter<BlockedConfig>>(
        {{"width", &BlockedConfig::width}, {"outer", &BlockedConfig::outer}});
  }

  static bool serves(const Problem& p, const DeviceInfo& /*device*/) {
    return std::min(p.m, p.n) <= kLargestBlockedOrder;
  }

  static std::vector<BlockedConfig> space(const Problem& p, const Target& /*target*/) {
    const Index steps = std::min(p.m, p.n);
    if (steps <= 256) return {{32}, {16}};
    return {{16, 128}, {32, steps > 1024 ? 256 : 0}};
  }

  bool fits(const Problem& /*p*/, const Target& /*target*/) const { return width >= 1 && width <= 32; }
  double estimate(const Problem& p, const Target& target) const { return Steps(p, target, *this).estimate(); }
  Plan plan(const Problem& p, const Target& target) const { return Steps(p, target, *this).plan(); }

 private:
  class Steps final : public RightLooking {
   public:
    Steps(const Problem& p, const Target& target, const BlockedConfig& config)
        : RightLooking(p, target, config.outer), width_(config.width) {}

   private:
    Index add_panel(Index first, Index most) override {
      return RightLooking::add_panel(first, std::min(most, width_));
    }

    Index width_;
  };
};

}  // namespace

const Family* blocked_family() { return FamilyOf<BlockedConfig>::instance(); }

}  // namespace tw::lu
