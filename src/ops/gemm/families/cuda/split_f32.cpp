#include "ops/gemm/families/cuda/hopper_tile.hpp"
#include "ops/gemm/families/cuda/operand_copy.hpp"

namespace tw {
namespace {

/// f32 GEMM under `math=split`: each value becomes a high and a low tf32 part, and the Hopper kernel adds the
/// three products that matter. `docs/accuracy.md` has the error bound.
struct SplitF32Config : HopperTile {
  static constexpr std::string_view kName = "split_f32";
  static constexpr Domain kDomain{.operations = {Op::gemm},
                                  .types = {Type::f32},
                                  .features = kProductFeatures,
                                  .needs = {Capability::wgmma}};
  static constexpr auto parameters() { return hopper_parameters<SplitF32Config>(); }

  static bool serves(const Problem& p, const DeviceInfo& /*device*/) {
    return p.k > 0 && p.math == Math::split;
  }

  static std::vector<SplitF32Config> space(const Problem& p, const Target& target) {
    std::vector<SplitF32Config> configs;
    const CopiedProduct product = copied(p, target);
    if (!product.fits()) return configs;
    for (const HopperTile& tile : hopper_tiles(product.first_piece(), target.device))
      configs.push_back({tile});
    return configs;
  }

  bool fits(const Problem& p, const Target& target) const {
    const CopiedProduct product = copied(p, target);
    if (!product.fits()) return false;
    const Problem piece = product.first_piece();
    const HopperKernel kernel = kernel_for(piece, target);
    // Stream-K suits one count of tiles, and the pieces differ.
    return stream_k == 0 && kernel.fits() &&
           product.scratch_bytes() + kernel.scratch_bytes() <= target.scratch_limit;
  }

  double estimate(const Problem& p, const Target& target) const {
    const CopiedProduct product = copied(p, target);
    const Problem piece = product.first_piece();
    return product.estimate(target.device) + product.pieces() * kernel_for(piece, target).estimate();
  }

  Plan plan(const Problem& p, const Target& target) const {
    // No Problem describes split operands, so the pieces' launches go in directly rather than as children.
    Index partial_bytes = 0;
    Plan whole = copied(p, target).plan([&](Plan& plan, const Child& child) {
      Plan piece = kernel_for(child.problem, target).plan();
      partial_bytes = std::max(partial_bytes, piece.scratch_bytes);
      for (Step& step : piece.steps) {
        rebase(std::get<Launch>(step), child, plan.scratch_bytes);
        plan.steps.push_back(std::move(step));
      }
    });
    whole.reserve(partial_bytes);
    return whole;
  }

 private:
  static CopiedProduct copied(const Problem& p, const Target& target) {
    return {p, CopyKind::split, CopyKind::split, target.scratch_limit};
  }
  HopperKernel kernel_for(const Problem& piece, const Target& target) const {
    return {*this, piece, target.device, true};
  }
};

}  // namespace

const Family* split_f32_family() { return FamilyOf<SplitF32Config>::instance(); }

}  // namespace tw
