#include <algorithm>

#include "ops/vector/families/view.hpp"

namespace tw::vector {
namespace {

/// `kernels/portable/vector/symv.cl`.
struct SymvConfig {
  int tile = 128;
  int down = 16;    ///< Threads along a column.
  int columns = 8;  ///< Of a thread.

  static constexpr std::string_view kName = "symv";
  static constexpr Domain kDomain{.operations = {Op::symv, Op::hemv, Op::spmv, Op::hpmv},
                                  .needs = {Capability::gpu}};
  static constexpr auto parameters() {
    using P = Parameter<SymvConfig>;
    return std::array{P{"tile", &SymvConfig::tile}, P{"down", &SymvConfig::down},
                      P{"columns", &SymvConfig::columns}};
  }

  static std::vector<SymvConfig> space(const Problem& /*p*/, const Target& /*target*/) {
    std::vector<SymvConfig> list;
    for (const int tile : {128, 64, 256}) {
      for (const int down : {16, 8, 32}) {
        for (const int columns : {8, 4, 16}) {
          list.push_back({tile, down, columns});
        }
      }
    }
    return list;
  }

  bool fits(const Problem& p, const Target& target) const {
    if ((columns != 4 && columns != 8 && columns != 16) || down < 1 || tile < columns ||
        tile % columns != 0 || tile > 256 || tile % (down * rows(p)) != 0)
      return false;
    const DeviceInfo& device = target.device;
    return threads() >= 64 && threads() <= std::min(device.max_block_threads, 1024) &&
           columns * size_of(p.type) <= 64 &&
           (tile / columns + down) * (tile + 1) * size_of(p.type) <=
               std::min(device.shared_bytes, 48 * kKiB) &&
           p.n <= kMaxSize / 2 && 1.0 * blocks(p) * p.batch <= kMaxSize &&
           partial_bytes(p, tiles(p)) <= round_down(target.scratch_limit, kScratchAlignment);
  }

  double estimate(const Problem& p, const Target& target) const {
    const DeviceInfo& device = target.device;
    const double steps = 1.0 * tile / (down * rows(p));
    const double waves = std::max(1.0 * blocks(p) * p.batch / (device.compute_units * residents(p)), 1.0);
    const double waste = (pack_width(p) > 1 ? 8.0 : 32.0) / (down * kMaxAlignment);
    const double moving_us = memory_us(device, bytes_of(p) * (1 + waste) + 2 * partial_bytes(p, tiles(p)));
    return 2 * launch_us(device) + overlapped_us(moving_us, waves * (steps + 1) * 0.7);
  }

  Plan plan(const Problem& p, const Target& target) const {
    Plan plan;
    const MatrixArgument partials = reserve_partials(plan, p, tiles(p));
    Launch launch{vector_kernel(p, "symv", "symv"), blocks(p) * p.batch, threads(), {alpha_argument(p)}};
    add_view(launch.arguments, p);
    launch.arguments.insert(launch.arguments.end(), {vector_argument(p, Slot::x), partials, tiles(p)});
    launch.kernel.define("TILE", tile).define("DOWN", down).define("COLUMNS", columns);
    launch.kernel.define("WIDTH", pack_width(p)).define("PACKS", rows(p) / pack_width(p));
    launch.kernel.define("RESIDENTS", residents(p));
    plan.steps = {launch, sum_of_splits(p, target.device, partials, tiles(p))};
    return plan;
  }

 private:
  static int rows(const Problem& p) { return kMaxAlignment / size_of(p.type); }
  int threads() const { return down * tile / columns; }
  int residents(const Problem& p) const {
    const int registers = 40 + columns * (4 + size_of(p.type) / 2);
    return std::max(65536 / (registers * threads()), 1);
  }
  Index tiles(const Problem& p) const { return ceil_div(p.n, tile); }
  Index blocks(const Problem& p) const { return (tiles(p) + 1) * ceil_div(tiles(p), 2); }
};

}  // namespace

const Family* symv_family() { return FamilyOf<SymvConfig>::instance(); }

}  // namespace tw::vector
