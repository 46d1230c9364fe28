#include "ops/gemm/families/cuda/hopper_tile.hpp"

namespace tw {
namespace {

/// A 16-bit Gram product in one launch: the Hopper kernel sums one triangle, and writes each piece
/// twice.
struct HopperGramConfig : HopperTile {
  int upper = 0;  ///< Which triangle. They need different numbers of tiles, unless those are square.

  static constexpr std::string_view kName = "hopper_gram";
  static constexpr Domain kDomain{.operations = {Op::gemm},
                                  .types = {Type::f16, Type::bf16},
                                  .features = {},
                                  .needs = {Capability::wgmma}};
  static constexpr auto parameters() {
    return hopper_parameters<HopperGramConfig>(
        Parameter<HopperGramConfig>{"upper", &HopperGramConfig::upper});
  }

  static bool serves(const Problem& p, const DeviceInfo& /*device*/) {
    return p.gram && p.k > 0 && !p.reads_c && is_16_bit(p.out_type) && is_tma_readable(p, Slot::a) &&
           is_tma_aligned(p, Slot::d);
  }

  static std::vector<HopperGramConfig> space(const Problem& p, const Target& target) {
    std::vector<HopperGramConfig> configs;
    for (const int upper : {0, 1}) {
      for (const HopperTile& tile : hopper_tiles(HopperGramConfig{{}, upper}.triangle_of(p), target.device))
        configs.push_back({tile, upper});
    }
    return configs;
  }

  bool fits(const Problem& p, const Target& target) const {
    const Problem triangle = triangle_of(p);
    const HopperKernel kernel = kernel_for(triangle, target);
    return upper <= 1 && swap != 0 && slices == 1 && kernel.fits() &&
           kernel.scratch_bytes() <= target.scratch_limit;
  }

  double estimate(const Problem& p, const Target& target) const {
    return kernel_for(triangle_of(p), target).estimate();
  }
  Plan plan(const Problem& p, const Target& target) const {
    return kernel_for(triangle_of(p), target).plan();
  }

 private:
  Problem triangle_of(Problem p) const {
    p.op = Op::gemmt;
    p.uplo = upper != 0 ? Uplo::upper : Uplo::lower;
    p.gram = false;
    return p;
  }
  HopperKernel kernel_for(const Problem& triangle, const Target& target) const {
    return {*this, triangle, target.device, HopperKernel::Variant::mirrored};
  }
};

}  // namespace

const Family* hopper_gram_family() { return FamilyOf<HopperGramConfig>::instance(); }

}  // namespace tw
