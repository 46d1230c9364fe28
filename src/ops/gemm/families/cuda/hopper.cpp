#include "ops/gemm/families/cuda/hopper_tile.hpp"

namespace tw {
namespace {

/// TMA and wgmma, on operands that TMA can read as they lie.
struct HopperConfig : HopperTile {
  static constexpr std::string_view kName = "hopper";
  static constexpr Domain kDomain{.operations = gemm::kProducts,
                                  .types = kWgmmaTypes,
                                  .features = {Feature::epilogue},
                                  .needs = {Capability::wgmma}};
  static constexpr auto parameters() { return hopper_parameters<HopperConfig>(); }

  static bool serves(const Problem& p, const DeviceInfo& /*device*/) {
    return p.k > 0 && is_tma_readable(p, Slot::a) && is_tma_readable(p, Slot::b);
  }

  static std::vector<HopperConfig> space(const Problem& p, const Target& target) {
    std::vector<HopperConfig> configs;
    for (const HopperTile& tile : hopper_tiles(p, target.device)) configs.push_back({tile});
    return configs;
  }

  bool fits(const Problem& p, const Target& target) const {
    const HopperKernel kernel(*this, p, target.device);
    return kernel.fits() && kernel.scratch_bytes() <= target.scratch_limit;
  }

  double estimate(const Problem& p, const Target& target) const {
    return HopperKernel(*this, p, target.device).estimate();
  }
  Plan plan(const Problem& p, const Target& target) const {
    return HopperKernel(*this, p, target.device).plan();
  }
};

}  // namespace

const Family* hopper_family() { return FamilyOf<HopperConfig>::instance(); }

}  // namespace tw
