#include <algorithm>

#include "ops/gemm/families/fitted.hpp"
#include "ops/gemm/families/product.hpp"
#include "plan/roofline.hpp"

namespace tw {
namespace {

/// A short K, with whole rows of A in registers.
struct ShallowConfig {
  int thread_m = 4;
  int tile_n = 64;

  static constexpr std::string_view kName = "shallow";
  static constexpr Domain kDomain{.operations = {Op::gemm},
                                  .types = kBlasTypes,
                                  .features = kProductFeatures,
                                  .needs = {Capability::gpu}};
  static constexpr auto parameters() {
    return std::to_array<Parameter<ShallowConfig>>(
        {{"thread_m", &ShallowConfig::thread_m}, {"tile_n", &ShallowConfig::tile_n}});
  }

  static bool serves(const Problem& p, const DeviceInfo& device) {
    return p.k > 0 && p.k <= 16 && p.m >= kLanes && device.max_block_threads >= kThreads;
  }

  static std::vector<ShallowConfig> space(const Problem& p, const Target& /*target*/) {
    std::vector<ShallowConfig> configs;
    for (const int thread_m : {1, 2, 3, 4, 5}) {
      for (const int tile_n : {32, 64, 128}) {
        if (kLanes * (thread_m - 1) < p.m) configs.push_back({thread_m, tile_n});
      }
    }
    return configs;
  }

  bool fits(const Problem& p, const Target& target) const {
    return thread_m >= 1 && registers(p) <= 168 && tile_n >= 32 && tile_n <= 128 && tile_n % 32 == 0 &&
           tiles(p) <= 1.0 * kMaxSize && tile_n * depth(p) * size_of(p.type) <= target.device.shared_bytes;
  }

  double estimate(const Problem& p, const Target& target) const {
    const DeviceInfo& device = target.device;
    const ShallowConstants& fit = fitted.shallow;
    const double turns = std::ceil(tiles(p) / device.compute_units);
    const double columns = std::min<Index>(tile_n, p.n);
    // Loading a row of A costs as much as a few columns do, and more across A's own columns.
    const double products = 1.0 * kLanes * (thread_m + 0.5) * (depth(p) + 6) *
                            (columns + (p.trans_a == Trans::n ? 24 : fit.gather_columns * size_of(p.type)));
    const double resident = 64.0 * kKiB / (registers(p) * kThreads);
    const double life_us = fit.start_us + columns * fit.column_us;
    return launch_us(device) +
           smooth_maximum<4>({fit.product_cost * turns * products / scalar_rate(device, p.type),
                              std::ceil(turns / resident) * life_us,
                              fit.stream_cost * memory_us(device, bytes_of(p))});
  }

  Plan plan(const Problem& p, const Target& /*target*/) const {
    const Product product = whole_product(p);
    KernelSource kernel = product.kernel("portable/shallow.cl", "shallow_gemm");
    kernel.define("THREADS", kThreads).define("THREAD_M", thread_m).define("TILE_N", tile_n);
    kernel.define("DEPTH", depth(p));
    return {{Launch{kernel, static_cast<Index>(tiles(p)), kThreads, product.arguments()}}};
  }

 private:
  static constexpr int kLanes = 32;
  static constexpr int kThreads = 128;

  static Index depth(const Problem& p) { return round_up(p.k, 4); }
  double tiles(const Problem& p) const { return tile_count(p, Index{kLanes} * thread_m, tile_n); }
  Index registers(const Problem& p) const { return 32 + thread_m * (depth(p) + 4) * size_of(p.type) / 4; }
};

}  // namespace

const Family* shallow_family() { return FamilyOf<ShallowConfig>::instance(); }

}  // namespace tw
