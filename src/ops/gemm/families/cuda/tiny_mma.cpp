#include <algorithm>

#include "ops/gemm/families/product.hpp"
#include "ops/gemm/kernels/tiny_mma_layout.h"
#include "plan/small_batch.hpp"

namespace tw {
namespace {

/// A warp for each small real product, with the sizes compiled in.
struct TinyMmaConfig {
  int warps = 2;

  static constexpr std::string_view kName = "tiny_mma";
  static constexpr Domain kDomain{.operations = {Op::gemm},
                                  .types = {Type::f16, Type::bf16, Type::f32, Type::f64},
                                  .features = kProductFeatures,
                                  .needs = {Capability::cuda_cpp, Capability::mma_sync}};
  static constexpr auto parameters() {
    return std::array{Parameter<TinyMmaConfig>{"warps", &TinyMmaConfig::warps}};
  }

  static bool serves(const Problem& p, const DeviceInfo& device) {
    constexpr Index kLongestSide = 64;
    constexpr Index kMostRegisters = 144;  // for a thread's sums
    const auto can_be_staged = [&](Slot slot) {
      return goes_by_column(p, slot) || p.layout(slot).ld == extent_of(p, slot).rows;
    };
    // Only Hopper has the f64 instruction of this shape.
    if (!is_16_bit(p.type) && !device.can(Capability::wgmma)) return false;
    return p.k > 0 && p.batch >= kSmallestBatch && std::max({p.m, p.n, p.k}) <= kLongestSide &&
           registers(p) <= kMostRegisters && std::ranges::all_of(kMatrixSlots, can_be_staged);
  }

  static std::vector<TinyMmaConfig> space(const Problem& /*p*/, const Target& /*target*/) {
    return {{2}, {4}, {1}};
  }

  bool fits(const Problem& p, const Target& target) const {
    return warps >= 1 && warps <= 8 && ceil_div(p.batch, warps) <= kMaxSize &&
           warps * warp_bytes(p) <= target.device.shared_bytes;
  }

  double estimate(const Problem& p, const Target& target) const {
    const DeviceInfo& device = target.device;
    const double resident = std::min({device.unit_shared_bytes / (warps * warp_bytes(p) + kKiB) * warps,
                                      2048 / (registers(p) + 56), Index{32} * warps});
    // Shared memory takes a cycle or two for each element that a lane picks or puts, and a warp's other
    // instructions take some more.
    const double picks = (round_up(p.m, 8) + round_up(p.n, 8)) * round_up(p.k, 8) / 32.0;
    const double moves = (is_double(p.type) ? 2.5 : 1.5) * (picks + (p.reads_c ? 2 : 1) * sums(p));
    const double multiplies = is_16_bit(p.type) ? 0 : sums(p) * round_up(p.k, 8) / 4.0;
    const double cycles = overlapped_us(moves + warp_bytes(p) / 64.0 + 60, 1.2 * multiplies);
    const double turns = std::ceil(1.0 * p.batch / device.compute_units);
    const double alone_cycles = (p.reads_c ? 3500 : 2200) + 4 * cycles;
    const double unit_cycles = overlapped_us(turns * cycles, std::ceil(turns / resident) * alone_cycles);
    return launch_us(device) +
           overlapped_us(unit_cycles / (device.clock_ghz * 1e3), memory_us(device, 1.05 * bytes_of(p)));
  }

  Plan plan(const Problem& p, const Target& /*target*/) const {
    const Product product = whole_product(p);
    KernelSource kernel = product.kernel("cuda/tiny_mma/gemm.cu", "tiny_mma_gemm");
    kernel.define("M", p.m).define("N", p.n).define("K", p.k).define("WARPS", warps);
    kernel.define("A_BY_COLUMN", goes_by_column(p, Slot::a))
        .define("B_BY_COLUMN", goes_by_column(p, Slot::b));
    kernel.define("C_BY_COLUMN", goes_by_column(p, Slot::c))
        .define("D_BY_COLUMN", goes_by_column(p, Slot::d));
    return {
        {Launch{kernel, ceil_div(p.batch, warps), 32 * warps, product.arguments(), warps * warp_bytes(p)}}};
  }

 private:
  static Index sums(const Problem& p) { return round_up(p.m, 16) * round_up(p.n, 8) / 32; }
  static Index registers(const Problem& p) { return sums(p) * (is_16_bit(p.type) ? 1 : 2); }

  static bool goes_by_column(const Problem& p, Slot slot) {
    return column_alignment(p, slot) == kMaxAlignment &&
           extent_of(p, slot).rows * size_of(type_of(p, slot)) % kMaxAlignment == 0;
  }

  static Index warp_bytes(const Problem& p) {
    const auto bytes = [&](Slot slot) {
      const auto [rows, columns] = extent_of(p, slot);
      return TINY_MMA_BYTES(rows, columns, size_of(type_of(p, slot)), goes_by_column(p, slot));
    };
    return std::max(bytes(Slot::a) + bytes(Slot::b), bytes(Slot::c) + bytes(Slot::d));
  }
};

}  // namespace

const Family* tiny_mma_family() { return FamilyOf<TinyMmaConfig>::instance(); }

}  // namespace tw
