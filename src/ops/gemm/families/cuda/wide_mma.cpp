#include <algorithm>

#include "ops/gemm/families/fitted.hpp"
#include "ops/gemm/families/product.hpp"
#include "ops/gemm/kernels/wide_layout.h"
#include "plan/parameters.hpp"
#include "plan/roofline.hpp"

namespace tw {
namespace {

/// A small A times a very wide B, as in a narrow layer over many samples. m and k are compiled in.
struct WideMmaConfig {
  int warps = 8;
  int residents = 2;   ///< Blocks on a multiprocessor.
  int prefetches = 0;  ///< A warp's next strip of B comes as far as the cache while it multiplies.

  static constexpr std::string_view kName = "wide_mma";
  // Only Hopper has the f64 instruction of this shape.
  static constexpr Domain kDomain{.operations = {Op::gemm},
                                  .types = {Type::f32, Type::f64},
                                  .features = {Feature::epilogue},
                                  .needs = {Capability::wgmma}};
  static constexpr auto parameters() {
    using P = Parameter<WideMmaConfig>;
    return std::array{P{"warps", &WideMmaConfig::warps}, P{"residents", &WideMmaConfig::residents},
                      P{"prefetches", &WideMmaConfig::prefetches}};
  }

  static bool serves(const Problem& p, const DeviceInfo& /*device*/) {
    constexpr Index kLeastColumns = 2048;  // each m and k is a kernel of its own, which only so many repay
    return p.batch == 1 && p.m <= 64 && p.k > 0 && p.k * size_of(p.type) <= 512 && p.n >= kLeastColumns;
  }

  static std::vector<WideMmaConfig> space(const Problem& /*p*/, const Target& /*target*/) {
    return {{8, 2}, {8, 3}, {8, 4}, {12, 1}, {8, 1}, {8, 2, 1}, {12, 1, 1}, {8, 1, 1}};
  }

  bool fits(const Problem& p, const Target& target) const {
    return prefetches <= 1 && warps >= 1 && warps <= 32 && residents >= 1 && residents <= 8 &&
           residents * (shared_bytes(p) + kKiB) <= target.device.unit_shared_bytes &&
           registers(p) <= std::min(255, 2048 / (warps * residents));
  }

  double estimate(const Problem& p, const Target& target) const {
    const DeviceInfo& device = target.device;
    const double strips = std::ceil(p.n / 16.0 / device.compute_units);  // of one multiprocessor
    const double atoms = ceil_div(p.m, 8);
    const double steps = ceil_div(p.k, 8);
    const WideMmaConstants& fit = fitted.wide_mma;
    const double widening = p.type == Type::f32 ? fit.widening_cycles * (atoms + steps) : 0;
    const double cycles = fit.multiply_cycles * atoms * steps + widening + fit.strip_cycles;
    const double alone_cycles = (prefetches != 0 ? fit.cache_cycles : fit.memory_cycles) + 4 * cycles;
    const double busy_cycles =
        overlapped_us(strips * cycles, std::ceil(strips / (warps * residents)) * alone_cycles);
    const Index staged_bytes = WIDE_A_BYTES(p.m, p.k) * residents;
    const double staging_us = fit.start_us + staged_bytes / fit.staging_rate;
    const double stream_us =
        memory_us(device, bytes_of(p)) * (prefetches != 0 ? fit.prefetched_stream_cost : fit.stream_cost);
    return launch_us(device) + staging_us +
           smooth_maximum<8>({busy_cycles / (device.clock_ghz * 1e3), stream_us});
  }

  Plan plan(const Problem& p, const Target& target) const {
    const Product product = whole_product(p);
    KernelSource kernel = product.kernel("cuda/wide_mma.cu", "wide_mma_gemm");
    kernel.define("M", p.m).define("K", p.k).define("WARPS", warps).define("RESIDENTS", residents);
    const int aligned = std::min(column_alignment(p, Slot::b), alignment_of(p.k * size_of(p.type)));
    kernel.define("WIDTH", is_k_contiguous(p, Slot::b) ? aligned / size_of(p.type) : 1)
        .define("PREFETCHES", prefetches);
    const Index blocks = std::min(ceil_div(p.n, 16), Index{target.device.compute_units} * residents);
    return {{Launch{kernel, blocks, 32 * warps, product.arguments(), shared_bytes(p)}}};
  }

 private:
  /// For a strip of B, its sums, and addresses.
  static Index registers(const Problem& p) {
    return round_up(p.k, 8) * size_of(p.type) / 8 + round_up(p.m, 8) + 16;
  }
  Index shared_bytes(const Problem& p) const {
    return WIDE_A_BYTES(p.m, p.k) + warps * WIDE_RESULT_BYTES(p.m, size_of(p.type));
  }
};

}  // namespace

const Family* wide_mma_family() { return FamilyOf<WideMmaConfig>::instance(); }

}  // namespace tw
