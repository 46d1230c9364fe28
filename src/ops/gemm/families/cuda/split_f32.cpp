#include "ops/gemm/families/cuda/hopper_tile.hpp"
#include "ops/gemm/families/cuda/operand_copy.hpp"
#include "plan/roofline.hpp"

namespace tw {
namespace {

/// f32 GEMM: each value becomes three bf16 parts, and the Hopper kernel adds the six
/// products that matter. Where the data cannot be split, the device turns to an `mma` kernel instead.
/// `docs/accuracy.md` has the rule and the error bound.
struct SplitF32Config : HopperTile {
  int splits_b = 0;  ///< The kernel splits B as it goes, which saves that copy.

  static constexpr std::string_view kName = "split_f32";
  static constexpr Domain kDomain{.operations = {Op::gemm},
                                  .types = {Type::f32},
                                  .features = kProductFeatures,
                                  .needs = {Capability::wgmma}};
  static constexpr auto parameters() {
    return hopper_parameters<SplitF32Config>(
        Parameter<SplitF32Config>{"splits_b", &SplitF32Config::splits_b});
  }

  static bool serves(const Problem& p, const DeviceInfo& /*device*/) { return gemm::may_split(p); }

  static std::vector<SplitF32Config> space(const Problem& p, const Target& target) {
    std::vector<SplitF32Config> configs;
    for (int splits_b = 0; splits_b <= (can_split_b(p) ? 1 : 0); ++splits_b) {
      const CopiedProduct product = SplitF32Config{{}, splits_b}.copied(p, target);
      if (!product.fits()) continue;
      for (const HopperTile& tile : hopper_tiles(product.first_piece(), target.device))
        configs.push_back({tile, splits_b});
    }
    return configs;
  }

  bool fits(const Problem& p, const Target& target) const {
    if (splits_b != 0 && (splits_b != 1 || swap == 0 || !can_split_b(p))) return false;
    const CopiedProduct product = copied(p, target);
    if (!product.fits()) return false;
    const Problem piece = product.first_piece();
    const HopperKernel kernel = kernel_for(piece, p, target);
    // Stream-K suits one count of tiles, and the pieces differ. The sum of slices would not stand aside.
    return stream_k == 0 && slices == 1 && kernel.fits() &&
           stand_in().family->accepts(p, target, stand_in().parameters);
  }

  double estimate(const Problem& p, const Target& target) const {
    const CopiedProduct product = copied(p, target);
    const Problem piece = product.first_piece();
    return launch_us(target.device) + product.estimate(target.device) +
           product.pieces() * (kernel_for(piece, p, target).estimate() + launch_us(target.device));
  }

  Plan plan(const Problem& p, const Target& target) const {
    // No Problem describes split operands, so the pieces' launches go in directly rather than as children.
    return copied(p, target).plan([&](Plan& plan, const CopiedPiece& piece) {
      const auto add = [&](Plan own, const Child& child) -> Launch& {
        auto& launch = std::get<Launch>(plan.steps.emplace_back(std::move(own.steps.front())));
        rebase(launch, child, 0);
        launch.arguments.emplace_back(piece.exponents);
        return launch;
      };
      add(kernel_for(piece.on_copies.problem, p, target).plan(), piece.on_copies);
      Launch& ordinary =
          add(stand_in().family->plan(piece.on_originals.problem, target, stand_in().parameters),
              piece.on_originals);
      ordinary.kernel.define("STANDS_IN", 1).define("SPLIT_OPERANDS", Index{0});
      // It nearly always returns at once, which takes long if it has many blocks. So they loop over the
      // tiles.
      ordinary.arguments.emplace_back(ordinary.blocks);
      ordinary.blocks = std::min<Index>(ordinary.blocks, target.device.compute_units);
    });
  }

 private:
  /// One launch with no scratch, for any layout.
  static const Candidate& stand_in() {
    static const auto* const candidate = new Candidate(Candidate::parse("mma:stages=4,f64_depth=8"));
    return *candidate;
  }
  /// The kernel learns too late that B cannot be split, when a C that is also D would be lost.
  static bool can_split_b(const Problem& p) {
    return !p.reads_c && !p.indirect && is_k_contiguous(p, Slot::b) && is_tma_aligned(p, Slot::b);
  }
  CopiedProduct copied(const Problem& p, const Target& target) const {
    return {p, CopyKind::split, splits_b != 0 ? CopyKind::none : CopyKind::split, target.scratch_limit};
  }
  HopperKernel kernel_for(const Problem& piece, const Problem& whole, const Target& target) const {
    return {*this, piece, target.device, HopperKernel::Variant::split_operands,
            splits_b != 0 ? &whole : nullptr};
  }
};

}  // namespace

const Family* split_f32_family() { return FamilyOf<SplitF32Config>::instance(); }

}  // namespace tw
