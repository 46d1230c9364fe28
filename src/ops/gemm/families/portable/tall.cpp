#include <algorithm>
#include <bit>

#include "ops/gemm/families/fitted.hpp"
#include "ops/gemm/families/product.hpp"
#include "plan/roofline.hpp"

namespace tw {
namespace {

/// A tall A times a few columns, with a thread for each few rows.
struct TallConfig {
  int thread_m = 2;
  int threads = 128;
  int ahead = 8;  ///< Columns of A that a thread loads before it multiplies any.
  int slices = 1;

  static constexpr std::string_view kName = "tall";
  static constexpr Domain kDomain{.operations = gemm::kProducts,
                                  .types = kInputTypes,
                                  .features = kProductFeatures,
                                  .needs = {Capability::gpu}};
  static constexpr auto parameters() {
    return std::to_array<Parameter<TallConfig>>({{"thread_m", &TallConfig::thread_m},
                                                 {"threads", &TallConfig::threads},
                                                 {"ahead", &TallConfig::ahead},
                                                 {"slices", &TallConfig::slices}});
  }

  static bool serves(const Problem& p, const DeviceInfo& /*device*/) {
    return p.k > 0 && p.trans_a == Trans::n && p.n <= 32 && p.m >= 128;
  }

  static std::vector<TallConfig> space(const Problem& p, const Target& target) {
    std::vector<TallConfig> configs;
    for (const int thread_m : {1, 2, 4}) {
      for (const int threads : {128, 256}) {
        for (const int ahead : {8, 16}) {
          if (ahead > 8 && p.k <= 8) continue;
          TallConfig config{thread_m, threads, ahead};
          configs.push_back(config);
          const auto filling =
              static_cast<Index>(target.device.compute_units * 1024.0 / threads / config.tiles(p));
          config.slices = SplitK(p, std::min(filling, p.k / kTileK), kTileK).slices();
          if (config.slices > 1) configs.push_back(config);
        }
      }
    }
    return configs;
  }

  bool fits(const Problem& p, const Target& target) const {
    if (thread_m < 1 || thread_m > 8 || threads < 32 || threads > target.device.max_block_threads ||
        ahead < 1 || kTileK % ahead != 0 || slices < 1 || registers(p) * threads > 48 * kKiB ||
        registers(p) > 200) {
      return false;
    }
    const SplitK split(p, slices, kTileK);
    return split.scratch_bytes() <= target.scratch_limit && tiles(p) * split.slices() <= 1.0 * kMaxSize &&
           kTileK * tile_n(p) * size_of(accumulator_of(p.type)) <= target.device.shared_bytes;
  }

  double estimate(const Problem& p, const Target& target) const {
    const DeviceInfo& device = target.device;
    const TallConstants& fit = fitted.tall;
    const SplitK split(p, slices, kTileK);
    const double per_unit = tiles(p) * split.slices() / device.compute_units;
    const double products = 1.0 * threads * (thread_m + 0.5) * (tile_n(p) + 2) * (split.slice_k() + 8);
    const double resident_threads = std::min({per_unit * threads, 64.0 * kKiB / registers(p), 2048.0});
    const double in_flight =
        resident_threads * thread_m * std::min<Index>(ahead, p.k) * size_of(p.type) / fit.bytes_in_flight;
    const double stream_us = memory_us(device, bytes_of(p)) / std::sqrt(std::min(1.0, in_flight));
    return launch_us(device) +
           overlapped_us(
               fit.product_cost * std::ceil(per_unit) * products / scalar_rate(device, p.type),
               stream_us * (fit.stream_cost + registers(p) * fit.register_cost + threads * fit.thread_cost)) +
           split.estimate(device);
  }

  Plan plan(const Problem& p, const Target& target) const {
    return SplitK(p, slices, kTileK).plan(target.device, [&](const Product& product) {
      KernelSource kernel = product.kernel("portable/tall.cl", "tall_gemm");
      kernel.define("THREADS", threads).define("THREAD_M", thread_m).define("AHEAD", ahead);
      kernel.define("TILE_N", tile_n(p)).define("TILE_K", kTileK);
      return Launch{kernel, static_cast<Index>(tiles(p)) * product.slices, threads, product.arguments()};
    });
  }

 private:
  static constexpr int kTileK = 32;

  static int tile_n(const Problem& p) { return p.n <= 2 ? p.n : round_up(p.n, p.n <= 16 ? 4 : 8); }
  double tiles(const Problem& p) const { return 1.0 * ceil_div(p.m, threads * thread_m) * p.batch; }
  Index registers(const Problem& p) const {
    return 24 + thread_m * (tile_n(p) + ahead) * size_of(accumulator_of(p.type)) / 4;
  }
};

}  // namespace

const Family* tall_family() { return FamilyOf<TallConfig>::instance(); }

}  // namespace tw
