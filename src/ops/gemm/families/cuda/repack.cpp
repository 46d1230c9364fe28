#include "ops/gemm/families/cuda/hopper_tile.hpp"
#include "ops/gemm/families/cuda/operand_copy.hpp"

namespace tw {
namespace {

/// Copies the operands that the fast tensor-core kernels cannot read as they lie, and multiplies the copies.
struct RepackConfig {
  static constexpr std::string_view kName = "repack";
  static constexpr Domain kDomain{.operations = {Op::gemm},
                                  .types = kWgmmaTypes,
                                  .features = kProductFeatures,
                                  .needs = {Capability::cuda_cpp, Capability::mma_sync}};
  static constexpr auto parameters() { return std::array<Parameter<RepackConfig>, 0>{}; }

  static bool serves(const Problem& p, const DeviceInfo& device) {
    return p.k > 0 && (is_16_bit(p.type) || device.can(Capability::wgmma)) &&
           (copy_for(p, Slot::a) != CopyKind::none || copy_for(p, Slot::b) != CopyKind::none);
  }
  static std::vector<RepackConfig> space(const Problem& /*p*/, const Target& /*target*/) { return {{}}; }
  bool fits(const Problem& p, const Target& target) const { return copied(p, target).fits(); }

  double estimate(const Problem& p, const Target& target) const {
    const CopiedProduct product = copied(p, target);
    const Problem piece = product.first_piece();
    return product.estimate(target.device) + target.estimate_child(piece) * p.m / piece.m * p.n / piece.n;
  }

  Plan plan(const Problem& p, const Target& target) const {
    return copied(p, target).plan(
        [&](Plan& plan, const CopiedPiece& piece) { plan.add_child(p, piece.on_copies); });
  }

 private:
  static CopyKind copy_for(const Problem& p, Slot slot) {
    if (is_tma_readable(p, slot)) return CopyKind::none;
    return is_16_bit(p.type) || is_k_contiguous(p, slot) ? CopyKind::realign : CopyKind::along_k;
  }

  /// An eighth of the scratch stays free for the product's own partial sums.
  static CopiedProduct copied(const Problem& p, const Target& target) {
    return {p, copy_for(p, Slot::a), copy_for(p, Slot::b), target.scratch_limit - target.scratch_limit / 8};
  }
};

}  // namespace

const Family* repack_family() { return FamilyOf<RepackConfig>::instance(); }

}  // namespace tw
