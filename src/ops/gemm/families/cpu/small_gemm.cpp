#include <algorithm>
#include <bit>

#include "ops/gemm/families/cpu/tile.hpp"
#include "ops/gemm/families/product.hpp"

namespace tw {
namespace {

/// See `kernels/opencl/small_gemm.cl`.
struct SmallGemmConfig {
  int columns = 4;

  static constexpr std::string_view kName = "cpu_small";
  static constexpr Domain kDomain{.operations = {Op::gemm},
                                  .types = kInputTypes,
                                  .features = kProductFeatures,
                                  .needs = {Capability::cpu}};
  static constexpr auto parameters() {
    return std::to_array<Parameter<SmallGemmConfig>>({{"columns", &SmallGemmConfig::columns}});
  }

  /// Each size is another kernel, which only a large batch is worth.
  static bool serves(const Problem& p, const DeviceInfo& device) {
    constexpr Index kLargestSize = 32;
    constexpr Index kSmallestBatch = 64;
    return p.k > 0 && std::max({p.m, p.n, p.k}) <= kLargestSize && p.batch >= kSmallestBatch &&
           lanes(p, device) >= 2;
  }

  static std::vector<SmallGemmConfig> space(const Problem& p, const Target& /*target*/) {
    std::set<Index> even_counts;
    for (Index most = 1; most <= 12; ++most) even_counts.insert(ceil_div(p.n, ceil_div(p.n, most)));
    std::vector<SmallGemmConfig> configs;
    configs.reserve(even_counts.size());
    for (const Index count : even_counts) configs.push_back({static_cast<int>(count)});
    return configs;
  }

  bool fits(const Problem& p, const Target& target) const {
    return columns <= p.n && tile_on(target.device, p).fits_registers();
  }

  double estimate(const Problem& p, const Target& target) const {
    constexpr double kEntryCycles = 20;
    const cpu::Tile tile = tile_on(target.device, p);
    const Index loading_a = p.k * (p.trans_a == Trans::n ? tile.vectors() : p.m);
    // Groups of columns overlap in the core's pipeline, so few sums cost less than in a long loop.
    const double group = 0.8 * tile.step_cycles() * p.k + 2 * columns * tile.vectors();
    const double entry = kEntryCycles + loading_a + ceil_div(p.n, columns) * group;
    const Index run = run_length(p, target.device);
    return cpu::tasks_us(target.device, ceil_div(p.batch, run), run * entry, bytes_of(p));
  }

  Plan plan(const Problem& p, const Target& target) const {
    const Product product = whole_product(p);
    const Index run = run_length(p, target.device);
    Launch launch{.kernel = product.kernel("opencl/small_gemm.cl", "small_gemm"),
                  .blocks = ceil_div(p.batch, run),
                  .arguments = product.arguments()};
    launch.kernel.define("M", p.m).define("N", p.n).define("K", p.k);
    launch.kernel.define("LANES", lanes(p, target.device)).define("COLUMNS", columns);
    launch.arguments.emplace_back(run);
    return {{launch}};
  }

 private:
  static Index reals_in_column(const Problem& p) { return is_complex(p.type) ? 2 * p.m : p.m; }

  static Index lanes(const Problem& p, const DeviceInfo& device) {
    const auto longest = static_cast<Index>(std::bit_floor<std::uint64_t>(reals_in_column(p)));
    return std::min<Index>(longest, cpu::vector_width(device, real_of(p.type)));
  }

  static Index run_length(const Problem& p, const DeviceInfo& device) {
    return ceil_div(p.batch, 8 * device.compute_units);
  }

  cpu::Tile tile_on(const DeviceInfo& device, const Problem& p) const {
    return {device, p.type, static_cast<int>(ceil_div(reals_in_column(p), lanes(p, device))), columns};
  }
};

}  // namespace

const Family* cpu_small_family() { return FamilyOf<SmallGemmConfig>::instance(); }

}  // namespace tw
