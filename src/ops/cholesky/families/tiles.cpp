#include <algorithm>

#include "ops/cholesky/kernels/cholesky_layout.h"
#include "plan/clear.hpp"
#include "plan/family.hpp"
#include "plan/parameters.hpp"
#include "plan/roofline.hpp"

namespace tw::cholesky {
namespace {

/// One launch for any order and batch: `kernels/cuda/potrf_tiles/potrf.cu`.
struct TilesConfig {
  int tile = 64;
  /// Blocks on a multiprocessor. More hide each other's waits, but slow the chain of diagonal tiles.
  int residents = 2;

  static constexpr std::string_view kName = "potrf_tiles";
  static constexpr Domain kDomain{.operations = {Op::potrf},
                                  .needs = {Capability::wgmma, Capability::f64_tensor_cores}};
  static constexpr auto parameters() {
    return std::to_array<Parameter<TilesConfig>>(
        {{"tile", &TilesConfig::tile}, {"residents", &TilesConfig::residents}});
  }

  static bool serves(const Problem& p, const DeviceInfo& /*device*/) { return p.n > 0; }

  static std::vector<TilesConfig> space(const Problem& p, const Target& target) {
    std::vector<TilesConfig> configs;
    for (const int tile : {32, 48, 64, 96, 128}) {
      const int most = TilesConfig{tile}.most_residents(p, target.device);
      configs.push_back({tile, most});
      if (tile >= p.n) break;
      for (int fewer = 1; fewer < most; fewer *= 2) configs.push_back({tile, fewer});
    }
    return configs;
  }

  bool fits(const Problem& p, const Target& target) const {
    return tile >= 16 && tile <= 128 && tile % 16 == 0 && residents >= 1 &&
           residents <= most_residents(p, target.device) && tasks(p) <= kMaxSize &&
           signal_bytes(p) <= target.scratch_limit;
  }

  double estimate(const Problem& p, const Target& target) const {
    const DeviceInfo& device = target.device;
    const double count = static_cast<double>(tiles(p));
    const double parts = is_complex(p.type) ? 4 : 1;
    const double panels = std::min<double>(tile, round_up(p.n, 8)) / 8;
    // In cycles. A block has at most one tensor core for each warp.
    const double product = parts * tile * tile * tile / (32 * std::min(tile / 16.0, 4.0));
    const double factoring = panels * (is_double(p.type) ? 1350 : 900) * std::sqrt(parts) + product / 2;
    const double solving = panels * 400 * std::sqrt(parts) + product / 2;
    const double hand_over = 3000;
    const double chain = count * factoring + (count - 1) * (solving + product + 2 * hand_over);

    const double products = (count - 1) * count * (count + 1) / 6;
    // A lone warp leaves its tensor core idle while it loads.
    const double stalls = 1.08 + 15 / std::pow(residents * tile / 16.0, 2);
    const double shared_product =
        std::max(stalls * parts * tile * tile * tile / 128, 2.0 * tile * tile * size_of(p.type) / 22);
    const double ends = count * (factoring + hand_over) + count * (count - 1) / 2 * (solving + 2 * hand_over);
    const double busy =
        (products * shared_product + ends / std::pow(residents, 0.75)) * p.batch / device.compute_units;
    const double sharing = 1 + 0.08 * (std::min<double>(residents, tasks(p) / device.compute_units + 1) - 1);
    const double cycles = smooth_maximum<2>({chain * sharing, busy});
    return (count > 1 ? 2 : 1) * launch_us(device) +
           overlapped_us(cycles / (device.clock_ghz * 1e3), memory_us(device, bytes_of(p)));
  }

  Plan plan(const Problem& p, const Target& target) const {
    Plan plan;
    MatrixArgument signals;
    if (tiles(p) > 1) {
      signals = {plan.reserve(signal_bytes(p))};
      plan.steps.emplace_back(clearing(signals, signal_bytes(p)));
    }
    KernelSource kernel{"cuda/potrf_tiles/potrf.cu", "potrf_tiles"};
    kernel.define("IN_TYPE", p.type)
        .define("TILE", tile)
        .define("STAGES", stages(p))
        .define("BY_ROWS", is_by_rows(p));
    kernel.define("VECTOR", column_alignment(p, Slot::a) == 16 ? 16 / size_of(p.type) : 1);
    kernel.define("RESIDENTS", most_residents(p, target.device));
    // Unused shared memory keeps further blocks out.
    const Index crowding = target.device.unit_shared_bytes / (residents + 1);
    plan.steps.emplace_back(Launch{.kernel = kernel,
                                   .blocks = static_cast<Index>(tasks(p)),
                                   .threads = 2 * tile,
                                   .arguments = KernelArguments<void(POTRF_TILES_PARAMETERS)>::of(
                                       matrix_argument(p, Slot::a), matrix_argument(p, Slot::info),
                                       reports_nan_argument(p), p.n, p.batch, signals),
                                   .shared_bytes = std::max(shared_bytes(p), crowding)});
    return plan;
  }

 private:
  static bool is_by_rows(const Problem& p) { return p.uplo == Uplo::upper; }
  Index tiles(const Problem& p) const { return ceil_div(p.n, tile); }
  double tasks(const Problem& p) const { return 0.5 * tiles(p) * (tiles(p) + 1) * p.batch; }
  int stages(const Problem& p) const { return tiles(p) == 1 ? 0 : tile > 64 ? 4 : 3; }

  Index signal_bytes(const Problem& p) const {
    return tiles(p) == 1 ? 0 : round_up(4 * (1 + tiles(p) * p.batch), kScratchAlignment);
  }
  Index shared_bytes(const Problem& p) const {
    return POTRF_TILES_SHARED_BYTES(tile, size_of(p.type), is_by_rows(p), stages(p));
  }

  /// As many as registers and shared memory allow. A thread's sums take a register for each column.
  int most_residents(const Problem& p, const DeviceInfo& device) const {
    const int registers = tile * (is_complex(p.type) ? 2 : 1) + (p.type == Type::c64   ? 120
                                                                 : p.type == Type::f32 ? 64
                                                                                       : 96);
    if (registers > 255) return 0;
    const Index by_memory = device.unit_shared_bytes / (shared_bytes(p) + 2 * kKiB);
    return static_cast<int>(std::min<Index>(65536 / (2 * tile * registers), by_memory));
  }
};

}  // namespace

const Family* tiles_family() { return FamilyOf<TilesConfig>::instance(); }

}  // namespace tw::cholesky
