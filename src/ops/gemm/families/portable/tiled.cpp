#include <algorithm>
#include <bit>

#include "ops/gemm/families/product.hpp"
#include "ops/gemm/families/sum_order.hpp"
#include "plan/roofline.hpp"

namespace tw {
namespace {

/// The general GEMM, which serves every product on every device: `kernels/portable/tiled.cl`.
struct TiledConfig {
  int tile_m = 32;
  int tile_n = 32;
  int tile_k = 8;
  int thread_m = 4;
  int thread_n = 4;
  int slices = 1;

  static constexpr std::string_view kName = "tiled";
  static constexpr Domain kDomain{
      .operations = gemm::kProducts, .types = kInputTypes, .features = kProductFeatures};
  static constexpr auto parameters() {
    using P = Parameter<TiledConfig>;
    return std::array{P{"tile_m", &TiledConfig::tile_m},     P{"tile_n", &TiledConfig::tile_n},
                      P{"tile_k", &TiledConfig::tile_k},     P{"thread_m", &TiledConfig::thread_m},
                      P{"thread_n", &TiledConfig::thread_n}, P{"slices", &TiledConfig::slices}};
  }

  static bool serves(const Problem& p, const DeviceInfo& /*device*/) { return p.k > 0; }

  static std::vector<TiledConfig> space(const Problem& p, const Target& target) {
    std::vector<TiledConfig> list;
    for (TiledConfig config : shapes(p, target.device)) {
      list.push_back(config);
      const Index idle = std::max(4, config.residents(p)) * target.device.compute_units / config.tiles(p);
      for (config.slices = 2; config.slices <= std::min(idle, p.k / 64); config.slices *= 2) {
        list.push_back(config);
      }
    }
    // For devices with little local memory, or with blocks of a single thread.
    const int least = pack(p);
    for (const TiledConfig& spare : {TiledConfig{16, 16, 8, 2, 2}, {least, least, least, least, least}}) {
      if (std::ranges::none_of(list, [&](const TiledConfig& config) { return config.fits(p, target); }))
        list.push_back(spare);
    }
    return list;
  }

  bool fits(const Problem& p, const Target& target) const {
    const auto is_size = [&](int size, int most) {
      return size >= pack(p) && size <= most && std::has_single_bit(static_cast<unsigned>(size));
    };
    if (!is_size(tile_m, 256) || !is_size(tile_n, 256) || !is_size(tile_k, 64) ||
        !is_size(thread_m, std::min(tile_m, 16)) || !is_size(thread_n, std::min(tile_n, 16))) {
      return false;
    }
    if (p.batch_invariant && (slices != 1 || !pads_as(p, tile_k, 8))) return false;
    const SplitK split(p, slices, tile_k);
    const bool covers_a_run = threads() * pack(p) >= std::max({tile_m, tile_n, tile_k});
    return covers_a_run && threads() <= std::min(target.device.max_block_threads, 256) &&
           sum_registers(p) <= 128 && shared_bytes(p) <= std::min(target.device.shared_bytes, 48 * kKiB) &&
           slices >= 1 && split.scratch_bytes() <= target.scratch_limit &&
           tiles(p) <= kMaxSize / split.slices();
  }

  double estimate(const Problem& p, const Target& target) const {
    const DeviceInfo& device = target.device;
    const SplitK split(p, slices, tile_k);
    const Index blocks_per_unit = ceil_div(tiles(p) * split.slices(), device.compute_units);
    const double turns = ceil_div(split.slice_k(), tile_k);
    const double turn_us = 1.0 * tile_m * tile_n * tile_k / scalar_rate(device, p.type);
    const double fixed_us = launch_us(device) + split.estimate(device);
    if (device.is_cpu) {
      constexpr double kCpuShareOfPeak = 0.04;
      return fixed_us + blocks_per_unit * (turns + 1) * turn_us / kCpuShareOfPeak;
    }

    // Each turn costs its share of the arithmetic, but no less than a trip to memory for each wave.
    constexpr double kTripUs = 0.45;
    const Index together = std::min<Index>(blocks_per_unit, residents(p));
    const double warps = together * ceil_div(threads(), 32);
    const double busy = warps >= 8 ? 1 : 0.2 * std::min(warps, 4.0);
    const double reuse = 1.0 * thread_m * thread_n / (thread_m + thread_n) * (is_complex(p.type) ? 2 : 1);
    const double per_barrier = 1.0 * thread_m * thread_n * tile_k * value_bytes(p) / 4;
    const double share = busy * reuse / (reuse + 1.5) * per_barrier / (per_barrier + 80);
    const double loop_us = (turns + 2) * std::max(blocks_per_unit * turn_us / share,
                                                  kTripUs * ceil_div(blocks_per_unit, together));
    // A block's writing overlaps with little else.
    const double writing_us = memory_us(device, 0.5 * p.m * p.n * p.batch * size_of(p.out_type));
    return fixed_us + std::max(loop_us, memory_us(device, 1.2 * bytes_of(p))) + writing_us;
  }

  Plan plan(const Problem& p, const Target& target) const {
    return SplitK(p, slices, tile_k).plan(target.device, [&](const Product& product) {
      Launch launch{.kernel = product.kernel("portable/tiled.cl", "tiled_gemm"),
                    .blocks = tiles(p) * product.slices,
                    .threads = threads(),
                    .arguments = product.arguments()};
      launch.kernel.define("TILE_M", tile_m).define("TILE_N", tile_n).define("TILE_K", tile_k);
      launch.kernel.define("THREAD_M", thread_m).define("THREAD_N", thread_n).define("PACK", pack(p));
      launch.kernel.define("THREADS", threads()).define("RESIDENTS", residents(p));
      launch.kernel.define("IS_GPU", !target.device.is_cpu);
      return launch;
    });
  }

 private:
  static int value_bytes(const Problem& p) { return size_of(accumulator_of(p.type)); }
  static int pack(const Problem& p) { return kMaxAlignment / value_bytes(p); }

  static std::vector<TiledConfig> shapes(const Problem& p, const DeviceInfo& device) {
    if (device.is_cpu) return {{32, 32, 8, 4, 4}};  // a fallback there, so one build is enough
    std::vector<TiledConfig> list = {{128, 128, 8, 8, 8}, {128, 128, 16, 8, 8}, {128, 64, 8, 8, 8},
                                     {128, 64, 16, 8, 4}, {64, 64, 16, 4, 4},   {64, 64, 8, 8, 4},
                                     {32, 32, 16, 4, 4},  {32, 32, 8, 4, 4},    {16, 16, 16, 2, 2}};
    if (p.n <= 32) list.push_back({128, 16, 16, 4, 4});
    if (p.m <= 32) list.push_back({16, 128, 16, 4, 4});
    if (p.m <= 16 && p.n <= 16) list.push_back({16, 16, 8, 4, 4});
    return list;
  }

  int threads() const { return tile_m / thread_m * (tile_n / thread_n); }
  int sum_registers(const Problem& p) const { return thread_m * thread_n * value_bytes(p) / 4; }
  Index shared_bytes(const Problem& p) const {
    return Index{2} * tile_k * (tile_m + tile_n + 2 * pack(p)) * value_bytes(p);
  }
  Index tiles(const Problem& p) const {
    return static_cast<Index>(std::clamp(tile_count(p, tile_m, tile_n), 1.0, 0x1p60));
  }

  /// How many blocks the 64 Ki registers of a GPU's compute unit should hold.
  int residents(const Problem& p) const {
    const int registers = sum_registers(p) > 64 ? 256 : threads() < 256 && sum_registers(p) == 64 ? 168 : 128;
    return std::min(16, 65536 / (registers * std::max(threads(), 32)));
  }
};

}  // namespace

const Family* tiled_family() { return FamilyOf<TiledConfig>::instance(); }

}  // namespace tw
