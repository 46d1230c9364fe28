#include "ops/gemm/families/sum_order.hpp"

#include "ops/gemm/families/cuda/hopper_tile.hpp"

namespace tw {
namespace {

/// Whether TMA can read a dense A, and a dense B whose K is contiguous. Other layouts of such sizes are rare
/// enough to be copied. The pieces into which `repack` cuts m pass this test whenever the whole does.
bool has_aligned_sizes(const Problem& p) {
  const auto is_aligned = [&](Index size) { return size * size_of(p.type) % kMaxAlignment == 0; };
  return is_aligned(p.k) && (p.trans_a != Trans::n || is_aligned(p.m));
}

/// It must not depend on n, the batch, leading dimensions, addresses or the scratch limit. `tma_mma` would be
/// faster than `mma`, but it orders K in a way of its own, and serves only aligned operands.
std::string_view invariant_family(const Problem& p, const DeviceInfo& device) {
  constexpr Index kLeastMmaDepth = 8;
  if (p.k == 0) return "scale";
  if (device.is_cpu) return "cpu_packed";
  const bool has_wgmma = device.can(Capability::wgmma) && kWgmmaTypes.contains(p.type) && !p.indirect;
  const bool has_mma = device.can(Capability::cuda_cpp) && device.can(Capability::mma_sync) &&
                       p.type != Type::e4m3 && p.k >= kLeastMmaDepth &&
                       (!is_blas_type(p.type) || device.can(Capability::f64_tensor_cores));
  if (has_wgmma && (has_aligned_sizes(p) || p.type == Type::e4m3)) return "hopper";
  return has_mma ? "mma" : "tiled";
}

class OrderedFamily final : public Family {
 public:
  explicit OrderedFamily(const Family& family) : family_(family) {}

  std::string_view name() const override { return family_.name(); }
  const Domain& domain() const override { return family_.domain(); }
  std::vector<std::string_view> parameter_names() const override { return family_.parameter_names(); }
  Parameters default_parameters() const override { return family_.default_parameters(); }

  std::vector<Parameters> candidates(const Problem& p, const Target& target) const override {
    return may_serve(p, target.device) ? family_.candidates(p, target) : std::vector<Parameters>{};
  }
  bool accepts(const Problem& p, const Target& target, const Parameters& values) const override {
    return may_serve(p, target.device) && family_.accepts(p, target, values);
  }
  double estimate(const Problem& p, const Target& target, const Parameters& values) const override {
    return family_.estimate(p, target, values);
  }
  Plan plan(const Problem& p, const Target& target, const Parameters& values) const override {
    return family_.plan(p, target, values);
  }

 private:
  /// Sums of integers are the same in any order. `repack` only moves bits for `hopper`.
  bool may_serve(const Problem& p, const DeviceInfo& device) const {
    if (!p.batch_invariant || p.type == Type::i8) return true;
    return invariant_family(p, device) == (name() == "repack" ? "hopper" : name());
  }

  const Family& family_;
};

}  // namespace

const Family* keeping_sum_order(const Family* family) { return new OrderedFamily(*family); }

}  // namespace tw
