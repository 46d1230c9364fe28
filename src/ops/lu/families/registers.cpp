#include <algorithm>
#include <bit>
#include <optional>

#include "ops/lu/families/right_looking.hpp"
#include "ops/lu/families/swap.hpp"
#include "ops/lu/kernels/lu_layout.h"
#include "plan/children.hpp"
#include "plan/parameters.hpp"
#include "plan/roofline.hpp"

namespace tw::lu {
namespace {

/// Hopper's blocked LU: each panel lies in the registers of a block or a cluster
/// (`kernels/cuda/getrf_panel.cu`).
struct RegistersConfig {
  int width = 32;     ///< Of a panel. One that is too tall for the registers is narrower.
  int threads = 256;  ///< The most in a block.
  int rows = 1;       ///< The fewest for a thread.
  int outer = 0;

  static constexpr std::string_view kName = "getrf_registers";
  static constexpr Domain kDomain{.operations = {Op::getrf},
                                  .needs = {Capability::clusters, Capability::f64_tensor_cores}};
  static constexpr auto parameters() {
    return std::to_array<Parameter<RegistersConfig>>({{"width", &RegistersConfig::width},
                                                      {"threads", &RegistersConfig::threads},
                                                      {"rows", &RegistersConfig::rows},
                                                      {"outer", &RegistersConfig::outer}});
  }

  static bool serves(const Problem& p, const DeviceInfo& /*device*/) {
    return std::min(p.m, p.n) > 0 && std::min(p.m, p.n) <= kLargestBlockedOrder;
  }

  static std::vector<RegistersConfig> space(const Problem& p, const Target& /*target*/) {
    const Index steps = std::min(p.m, p.n);
    std::vector<int> outers = {0};
    if (steps * p.batch > 512 && steps > 128) outers.push_back(steps > 256 ? 128 : 64);
    if (steps > 512) outers.push_back(256);
    if (steps > 2048) outers = {256, 512};
    std::vector<RegistersConfig> configs;
    for (const int outer : outers) {
      for (const int width : {32, 16, 64}) {
        for (const int rows : {1, 2}) {
          configs.push_back({width, 256, rows, outer});
          if (p.m > 256 * rows) configs.push_back({width, 512, rows, outer});
        }
      }
    }
    return configs;
  }

  bool fits(const Problem& p, const Target& /*target*/) const {
    const bool is_whole = p.n <= width && p.m >= p.n && p.n > width / 2 && outer == 0;
    return width >= 4 && std::has_single_bit(unsigned(width)) &&
           (width <= kMostSolvedRows || (width == 64 && is_whole && p.m <= threads)) && threads >= 64 &&
           threads <= 512 && threads % 32 == 0 && rows >= 1 && rows <= 8 && holds(p, rows, width);
  }

  double estimate(const Problem& p, const Target& target) const;
  Plan plan(const Problem& p, const Target& target) const;

  /// Whether a thread has the registers for so many elements.
  bool holds(const Problem& p, Index row_count, Index columns) const {
    return row_count * columns * size_of(p.type) <= (threads > 256 ? 256 : 512);
  }
};

class RegisterSteps final : public RightLooking {
 public:
  RegisterSteps(const Problem& p, const Target& target, const RegistersConfig& config)
      : RightLooking(p, target, config.outer), config_(config) {}

 private:
  /// Of a panel that is too tall for a cluster.
  static constexpr Index kTallWidth = 8;

  struct Spread {
    Index width, rows, blocks;
  };

  /// The widest panel that fits a cluster. One block is best, since it exchanges no rows.
  std::optional<Spread> spread_of(Index height) const {
    constexpr Index kMostBlocks = 8;
    constexpr Index kMostRows = 8;
    for (Index width = config_.width; width >= 4; width /= 2) {
      for (const Index most_blocks : {Index{1}, kMostBlocks}) {
        for (Index rows = config_.rows; rows <= kMostRows && config_.holds(p_, rows, width); rows *= 2) {
          const Index blocks = ceil_div(height, rows * config_.threads);
          if (blocks <= most_blocks) return Spread{width, rows, blocks};
        }
      }
    }
    return std::nullopt;
  }

  Index add_panel(Index first, Index most) override {
    const Index height = p_.m - first;
    const std::optional<Spread> spread = spread_of(height);
    if (!spread) return RightLooking::add_panel(first, std::min(most, kTallWidth));
    const Index columns = std::min(most, spread->width);
    Launch launch = panel_launch("cuda/getrf_panel.cu", first, columns);
    launch.kernel.define("WIDTH", spread->width)
        .define("ROWS", spread->rows)
        .define("THREADS", config_.threads);
    launch.kernel.define("CLUSTERED", spread->blocks > 1);
    launch.blocks *= spread->blocks;
    launch.cluster = static_cast<int>(spread->blocks);
    launch.threads = static_cast<int>(
        round_up(std::max(ceil_div(height, spread->rows * spread->blocks), spread->width), 32));
    launch.shared_bytes =
        GETRF_PANEL_SHARED_BYTES(spread->rows * launch.threads, spread->width, size_of(p_.type));
    add_launch(launch, panel_us(launch, *spread, columns));
    return columns;
  }

  double panel_us(const Launch& launch, const Spread& spread, Index columns) const {
    const DeviceInfo& device = target_.device;
    // In cycles for a column: the chain of waits, and what each warp issues.
    const double chain =
        (is_double(p_.type) ? 300 : 220) + 60.0 * spread.rows + (spread.blocks > 1 ? 450 : 0);
    const double live = 0.5 * spread.width + 4;
    const double products = spread.rows * live * 32 * device.clock_ghz * 1e3 / scalar_rate(device, p_.type);
    const double issue =
        (20 + 5.0 * spread.rows + std::max(products, live * size_of(p_.type) / 8)) * launch.threads / 32;
    const double turns = std::ceil(1.0 * launch.blocks / device.compute_units);
    const double registers = 48 + spread.rows * spread.width * size_of(p_.type) / 4.0;
    const double residents = std::floor(std::max(1.0, 65536 / (registers * launch.threads)));
    const double cycles =
        columns * smooth_maximum<2>({(chain + issue) * std::ceil(turns / residents), issue * turns});
    return 2 + cycles / (device.clock_ghz * 1e3) +
           memory_us(device, 2.0 * launch.blocks * launch.threads * spread.rows * columns * size_of(p_.type));
  }

  /// The depth that the two kernels after a panel are compiled for. A last, narrower panel shares its
  /// kernels.
  Index compiled_depth(Index first) const {
    static_assert(GETRF_DEPTH >= kMostSolvedRows);
    const std::optional<Spread> spread = spread_of(p_.m - first);
    return std::clamp<Index>(spread ? spread->width : 0, kTallWidth, GETRF_DEPTH);
  }

  void add_solve(const Swap& swap) override {
    const DeviceInfo& device = target_.device;
    const bool is_busy = swap.columns() * p_.batch > 32 * device.compute_units;
    const Index columns = GETRF_SOLVE_COLUMNS(is_busy);
    Launch launch{{"cuda/getrf_solve.cu", "getrf_solve"},
                  ceil_div(swap.groups_of(columns), GETRF_SOLVE_THREADS / 32) * p_.batch,
                  GETRF_SOLVE_THREADS,
                  swap.arguments(p_)};
    launch.kernel.define("IN_TYPE", p_.type).define("WIDE_PIVOTS", p_.wide_pivots);
    launch.kernel.define("DEPTH", compiled_depth(swap.first)).define("COLUMNS", columns);
    add_launch(launch, 0.55 * (swap.estimate(p_, device) - launch_us(device)));
  }

  void add_update(Index first, Index depth, Index end) override {
    const Index next = first + depth;
    const Index rows = p_.m - next;
    const Index columns = end - next;
    Launch launch{{"cuda/getrf_update.cu", "getrf_update"},
                  ceil_div(rows, GETRF_UPDATE_ROWS) * ceil_div(columns, GETRF_UPDATE_COLUMNS) * p_.batch,
                  GETRF_UPDATE_THREADS,
                  KernelArguments<void(GETRF_UPDATE_PARAMETERS)>::of(
                      matrix_argument(p_, Slot::a, next, first), matrix_argument(p_, Slot::a, first, next),
                      matrix_argument(p_, Slot::a, next, next), rows, columns, depth)};
    launch.kernel.define("IN_TYPE", p_.type).define("DEPTH", compiled_depth(first));
    add_launch(launch, 1.2 + memory_us(target_.device, 2.2 * rows * columns * p_.batch * size_of(p_.type)));
  }

  const RegistersConfig& config_;
};

double RegistersConfig::estimate(const Problem& p, const Target& target) const {
  return RegisterSteps(p, target, *this).estimate();
}

Plan RegistersConfig::plan(const Problem& p, const Target& target) const {
  return RegisterSteps(p, target, *this).plan();
}

}  // namespace

const Family* registers_family() { return FamilyOf<RegistersConfig>::instance(); }

}  // namespace tw::lu
