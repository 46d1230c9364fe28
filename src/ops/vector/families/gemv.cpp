#include <algorithm>
#include <cmath>
#include <set>

#include "ops/vector/families/view.hpp"

namespace tw::vector {
namespace {

/// `kernels/portable/vector/gemv.cl`.
struct GemvConfig {
  int threads = 256;
  int span = 32;  ///< The most threads along a column.
  int loads = 8;  ///< Of 16 bytes, that a thread has in flight.
  int blocks =
      8;         ///< For each compute unit, that x is split to reach. 0: never split, which needs no scratch.
  int once = 1;  ///< Whether the cache gives A up first. Blocks share the lines of misaligned columns.

  static constexpr std::string_view kName = "gemv";
  static constexpr Domain kDomain{.operations = {Op::gemv}, .needs = {Capability::gpu}};
  static constexpr auto parameters() {
    using P = Parameter<GemvConfig>;
    return std::array{P{"threads", &GemvConfig::threads}, P{"span", &GemvConfig::span},
                      P{"loads", &GemvConfig::loads}, P{"blocks", &GemvConfig::blocks},
                      P{"once", &GemvConfig::once}};
  }

  /// How the work is cut up: the kernel's arguments of the same names.
  struct Cut {
    Index down, across, together, outputs, tiles, splits, chunk;
    auto operator<=>(const Cut&) const = default;
  };

  static std::vector<GemvConfig> space(const Problem& p, const Target& target) {
    std::vector<GemvConfig> list;
    std::set<std::tuple<int, int, Cut>> seen;
    for (const int wanted : {128, 256, 512, 1024}) {
      const int threads = threads_on(target.device, wanted);
      for (const int loads : {8, 4}) {
        for (int span = std::min(threads, 256); span >= 2; span /= 2) {
          for (const int blocks : {0, 2, 4, 8, 16}) {
            const GemvConfig config{threads, span, loads, blocks};
            // Large blocks are there to do without a split.
            if ((threads > 256 && blocks > 0) ||
                !seen.emplace(threads, loads, config.cut(p, target.device)).second)
              continue;
            list.push_back(config);
            if (width(p) == 1 && blocks == 0 && target.device.can(Capability::cuda_cpp))
              list.push_back({threads, span, loads, blocks, 0});
          }
        }
      }
    }
    return list;
  }

  bool fits(const Problem& p, const Target& target) const {
    const DeviceInfo& device = target.device;
    if (threads < 16 || threads > std::min(device.max_block_threads, 1024) || span < 1 || span > threads ||
        (loads != 4 && loads != 8) || blocks > 1024 || once > 1)
      return false;
    const Cut c = cut(p, device);
    const Index sums = is_transposed(p) ? loads : rows(p);
    return threads * (sums + 1) * size_of(p.type) <= std::min(device.shared_bytes, 48 * kKiB) &&
           1.0 * c.tiles * c.splits * ceil_div(p.batch, c.together) <= kMaxSize &&
           (c.splits == 1 ||
            partial_bytes(p, c.splits) <= round_down(target.scratch_limit, kScratchAlignment));
  }

  double estimate(const Problem& p, const Target& target) const {
    const DeviceInfo& device = target.device;
    const Cut c = cut(p, device);
    const double count = 1.0 * c.tiles * c.splits * ceil_div(p.batch, c.together);
    const double steps = std::ceil(1.0 * c.chunk / step_of(p, c));
    const double waves = std::max(count / (device.compute_units * residents(p)), 1.0);
    // Fitted to an H200. Each step of a block waits for memory once, its start and end cost as much as two,
    // and a last wave that is partly empty cannot keep the memory busy.
    const double step_us = 0.53 * (1 + 0.13 * std::log2(threads / 128.0));
    const double latency_us = std::ceil(waves) * (steps + 2.4) * step_us;
    const bool is_contiguous = c.down * rows(p) >= p.m;
    const double shared_lines =
        is_contiguous ? 0 : (width(p) > 1 || once == 0 ? 13.0 : 55.0) / (c.down * kMaxAlignment);
    const double repeated_x = is_transposed(p) ? 0.1 / c.outputs : 0;
    const double partials = c.splits > 1 ? 6 * partial_bytes(p, c.splits) : 0;
    const double moving_us = memory_us(device, bytes_of(p) * (1 + shared_lines + repeated_x) + partials);
    return launch_us(device) * (c.splits > 1 ? 2 : 1) +
           overlapped_us(moving_us * (once != 0 ? 1 : 1.01), latency_us);
  }

  Plan plan(const Problem& p, const Target& target) const {
    const Cut c = cut(p, target.device);
    Plan plan;
    const MatrixArgument partials = c.splits > 1 ? reserve_partials(plan, p, c.splits) : MatrixArgument{};
    Launch launch{vector_kernel(p, "gemv", "gemv"),
                  c.tiles * c.splits * ceil_div(p.batch, c.together),
                  threads,
                  {alpha_argument(p),
                   beta_argument(p),
                   matrix_argument(p, Slot::a),
                   vector_argument(p, Slot::x),
                   vector_argument(p, Slot::y),
                   partials,
                   p.m,
                   p.n,
                   p.batch,
                   Index{conjugates_matrix(p)},
                   c.down,
                   c.across,
                   c.together,
                   c.outputs,
                   c.tiles,
                   c.splits,
                   c.chunk,
                   inverse(c.down),
                   inverse(c.across),
                   inverse(c.outputs)}};
    launch.kernel.define("TRANSPOSED", is_transposed(p)).define("THREADS", threads).define("COLUMNS", loads);
    launch.kernel.define("WIDTH", width(p)).define("PACKS", rows(p) / width(p));
    launch.kernel.define("RESIDENTS", residents(p)).define("ONCE", once);
    plan.steps.emplace_back(launch);
    if (c.splits > 1) plan.steps.emplace_back(sum_of_splits(p, target.device, partials, c.splits));
    return plan;
  }

 private:
  int residents(const Problem& p) const {
    const int registers = loads == 8 && threads <= 256 && (is_transposed(p) || width(p) == 1) ? 80 : 64;
    return 65536 / (registers * threads);
  }
  static Index inverse(Index divisor) { return (Index{1} << 31) / divisor + 1; }
  static bool is_transposed(const Problem& p) { return p.trans_a != Trans::n; }
  static int rows(const Problem& p) { return kMaxAlignment / size_of(p.type); }
  /// A transposed product also reads x in Packs.
  static int width(const Problem& p) {
    const bool packs_x = p.x.inc == 1 && p.x.alignment == kMaxAlignment && p.x.stride % rows(p) == 0;
    return packs_x || !is_transposed(p) ? pack_width(p) : 1;
  }
  /// The elements of x that a block takes in one step.
  Index step_of(const Problem& p, const Cut& c) const {
    return is_transposed(p) ? c.down * rows(p) : c.across * loads;
  }

  Cut cut(const Problem& p, const DeviceInfo& device) const {
    // Pieces of one size, so that the last is not nearly empty.
    const auto evenly = [](Index whole, Index most) { return ceil_div(whole, ceil_div(whole, most)); };
    const Index needed = ceil_div(p.m, rows(p));
    Cut c{.down = needed > Index{4} * span ? span : evenly(needed, span)};
    c.across = evenly(ceil_div(p.n, loads), threads / c.down);
    c.together = std::min(threads / (c.down * c.across), p.batch);
    c.outputs = is_transposed(p) ? c.across * evenly(ceil_div(p.n, c.across), loads) : c.down * rows(p);
    c.tiles = ceil_div(length_of(p, Slot::y), c.outputs);
    const Index depth = length_of(p, Slot::x);
    const Index wanted = Index{blocks} * device.compute_units / (c.tiles * ceil_div(p.batch, c.together));
    c.chunk = std::min(round_up(ceil_div(depth, std::max<Index>(wanted, 1)), step_of(p, c)), depth);
    c.splits = ceil_div(depth, c.chunk);
    return c;
  }
};

}  // namespace

const Family* gemv_family() { return FamilyOf<GemvConfig>::instance(); }

}  // namespace tw::vector
