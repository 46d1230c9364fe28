#include <algorithm>
#include <cmath>
#include <set>

#include "ops/gemm/families/cpu/tile.hpp"
#include "ops/gemm/families/product.hpp"

namespace tw {
namespace {

/// See `kernels/opencl/packed_gemm.cl`. Only the tile is compiled in, so most candidates share a kernel.
struct PackedGemmConfig {
  int vectors = 2;
  int columns = 6;
  int block_m = 128;
  int block_n = 384;
  int block_k = 256;
  int slices = 1;

  static constexpr std::string_view kName = "cpu_packed";
  static constexpr Domain kDomain{.operations = gemm::kProducts,
                                  .types = kInputTypes,
                                  .features = kProductFeatures,
                                  .needs = {Capability::cpu}};
  static constexpr auto parameters() {
    using C = PackedGemmConfig;
    return std::to_array<Parameter<C>>({{"vectors", &C::vectors},
                                        {"columns", &C::columns},
                                        {"block_m", &C::block_m},
                                        {"block_n", &C::block_n},
                                        {"block_k", &C::block_k},
                                        {"slices", &C::slices}});
  }

  static bool serves(const Problem& p, const DeviceInfo& /*device*/) { return p.k > 0; }

  static std::vector<PackedGemmConfig> space(const Problem& p, const Target& target) {
    constexpr std::size_t kKeptForEachTile = 6;
    std::vector<PackedGemmConfig> configs;
    for (const cpu::Tile& tile : cpu::Tile::choices(target.device, p.type)) {
      std::vector<std::pair<double, PackedGemmConfig>> ranked;
      for (const PackedGemmConfig& config : blockings(p, target.device, tile)) {
        if (config.fits(p, target)) ranked.emplace_back(config.estimate(p, target), config);
      }
      std::ranges::stable_sort(ranked, {}, &std::pair<double, PackedGemmConfig>::first);
      for (std::size_t i = 0; i < std::min(ranked.size(), kKeptForEachTile); ++i)
        configs.push_back(ranked[i].second);
    }
    return configs;
  }

  static std::vector<PackedGemmConfig> blockings(const Problem& p, const DeviceInfo& device,
                                                 const cpu::Tile& tile) {
    const Index value = size_of(accumulator_of(p.type));
    const Index room = cpu::private_bytes(device);
    const Index panel_room = cpu::panel_room(device);
    std::set<Index> slice_counts = {1};
    if (p.m * p.n < Index{device.compute_units} * 128 * 128 / p.batch && p.k >= 1024)
      slice_counts.insert(
          {SplitK(p, device.compute_units, 256).slices(), SplitK(p, 4 * device.compute_units, 256).slices()});

    std::vector<PackedGemmConfig> configs;
    for (const Index slices : slice_counts) {
      const Index slice_k = SplitK(p, slices, kDepthStep).slice_k();
      std::set<Index> depths;
      for (const Index limit : {64, 128, 256, 384}) {
        const Index deepest =
            std::min(limit, round_down(panel_room / tile.panel_bytes(1, 0) - 1, kDepthStep));
        if (deepest > 0) depths.insert(round_up(ceil_div(slice_k, ceil_div(slice_k, deepest)), kDepthStep));
      }
      if (p.batch_invariant) depths = {kInvariantDepth};
      for (const Index depth : depths) {
        for (const Index rows :
             cpu::even_blocks(p.m, tile.rows(), panel_room / ((depth + 1) * value), device.compute_units)) {
          const Index widest =
              depth >= slice_k ? 1 << 16 : (room - tile.panel_bytes(rows, depth)) / (rows * value);
          for (const Index width : cpu::even_blocks(p.n, tile.columns(), widest, device.compute_units)) {
            configs.push_back({tile.vectors(), tile.columns(), static_cast<int>(rows),
                               static_cast<int>(width), static_cast<int>(depth), static_cast<int>(slices)});
          }
        }
      }
    }
    return configs;
  }

  bool fits(const Problem& p, const Target& target) const {
    const cpu::Tile tile = tile_on(target.device, p);
    if (!tile.fits_registers() || block_m < 1 || block_n < 1 || block_k < 1 || block_k > cpu::kMaxDepth ||
        block_m % tile.rows() != 0 || block_n % columns != 0) {
      return false;
    }
    if (p.batch_invariant && (slices != 1 || block_k != kInvariantDepth)) return false;
    const SplitK split(p, slices, kDepthStep);
    const Index slice_k = split.slices() > 1 ? split.slice_k() : p.k;
    const Index waiting_sums = slice_k > block_k ? Index{block_m} * block_n : Index{tile.rows()} * columns;
    return split.scratch_bytes() <= target.scratch_limit &&
           tile.panel_bytes(block_m, block_k) + waiting_sums * size_of(accumulator_of(p.type)) <=
               cpu::private_bytes(target.device);
  }

  double estimate(const Problem& p, const Target& target) const {
    constexpr double kTaskCycles = 300;
    constexpr double kPageCycles = 60;
    constexpr double kScalarCycles = 2;
    const DeviceInfo& device = target.device;
    const cpu::Tile tile = tile_on(device, p);
    const SplitK split(p, slices, kDepthStep);
    const auto depth = static_cast<double>(std::min(split.slice_k(), p.k));
    const Index rows = round_up(std::min<Index>(block_m, p.m), tile.rows());
    const Index width = round_up(std::min<Index>(block_n, p.n), columns);
    const Index ragged_rows = p.m < block_m ? p.m % cpu::vector_width(device, p.type) : 0;

    const double tiles = 1.0 * rows / tile.rows() * width / columns;
    const double stretches = std::ceil(depth / block_k);
    const double multiplying =
        tiles * (depth * tile.step_cycles() + stretches * (30 + 3 * vectors * columns));
    const double packing = depth * (rows * cpu::pack_cycles(device, p.type, p.trans_a != Trans::n) +
                                    width * cpu::pack_cycles(device, p.type, p.trans_b != Trans::n));
    // Each contiguous run of a large A starts on another page.
    const double runs = p.trans_a == Trans::n ? depth : stretches * rows;
    const double page_misses = p.a.ld * size_of(p.type) >= 2 * kKiB ? runs * kPageCycles : 0;
    const double edges = kScalarCycles * ragged_rows * (depth + width);
    // A strip that outgrows half the first-level cache is pushed out of it by the panels.
    const bool strip_spills =
        std::min<double>(block_k, depth) * columns * size_of(accumulator_of(p.type)) > 16 * kKiB;
    // Where A is hardly reused, its next stretch must have room in the cache beside the panels.
    const bool crowds_cache = width < 64 && 2 * tile.panel_bytes(rows, block_k) > cpu::panel_room(device);
    const double cycles = kTaskCycles + multiplying * (strip_spills ? 1.03 : 1) +
                          packing * (crowds_cache ? 1.5 : 1) + page_misses + edges;

    double tasks = 1.0 * ceil_div(p.m, block_m) * ceil_div(p.n, block_n) * p.batch * split.slices();
    if (p.op == Op::gemmt) tasks *= std::min(1.0, 0.5 + 0.5 * (rows + width) / p.n);
    return cpu::tasks_us(device, tasks, cycles, bytes_of(p)) + split.estimate(device);
  }

  Plan plan(const Problem& p, const Target& target) const {
    return SplitK(p, slices, kDepthStep).plan(target.device, [&](const Product& product) {
      Launch launch{.kernel = product.kernel("opencl/packed_gemm.cl", "packed_gemm"),
                    .blocks = ceil_div(p.m, block_m) * ceil_div(p.n, block_n) * p.batch * product.slices,
                    .arguments = product.arguments()};
      tile_on(target.device, p).define(launch.kernel);
      launch.arguments.insert(launch.arguments.end(), {Index{block_m}, Index{block_n}, Index{block_k}});
      return launch;
    });
  }

 private:
  /// Stretches of K start on a whole vector.
  static constexpr Index kDepthStep = 16;
  /// Each stretch is summed on its own, so a batch-invariant product keeps to one length.
  static constexpr Index kInvariantDepth = 256;

  cpu::Tile tile_on(const DeviceInfo& device, const Problem& p) const {
    return {device, p.type, vectors, columns};
  }
};

}  // namespace

const Family* cpu_packed_family() { return FamilyOf<PackedGemmConfig>::instance(); }

}  // namespace tw
