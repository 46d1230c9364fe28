#include <algorithm>
#include <bit>

#include "ops/triangular/families/triangle.hpp"
#include "plan/roofline.hpp"

namespace tw {
namespace {

/// Substitution with a thread for each column, for small triangles: `kernels/portable/level3/small.cl`.
struct SmallTriangleConfig {
  int order = 32;  ///< The largest that the kernel takes.
  int team = 32;   ///< Threads, and columns, for one triangle.
  int teams = 1;   ///< In a block.

  static constexpr int kLargestOrder = 32;
  static constexpr std::string_view kName = "triangle_small";
  static constexpr Domain kDomain{.operations = kTriangularOperations};
  static constexpr auto parameters() {
    using P = Parameter<SmallTriangleConfig>;
    return std::array{P{"order", &SmallTriangleConfig::order}, P{"team", &SmallTriangleConfig::team},
                      P{"teams", &SmallTriangleConfig::teams}};
  }

  static bool serves(const Problem& p, const DeviceInfo& /*device*/) {
    return Triangle(p).order <= kLargestOrder;
  }

  static std::vector<SmallTriangleConfig> space(const Problem& p, const Target& target) {
    const Triangle triangle(p);
    const int order = static_cast<int>(std::bit_ceil<std::uint64_t>(std::max<Index>(triangle.order, 4)));
    if (target.device.is_cpu) return {{8, 8, 2}};  // larger ones build too slowly there
    std::vector<SmallTriangleConfig> list;
    for (int team = order; team == order || (team <= 128 && team < 2 * triangle.count); team *= 2) {
      for (int threads = team; threads <= 256; threads *= 2) {
        if (threads >= std::min(32, target.device.max_block_threads))
          list.push_back({order, team, threads / team});
      }
    }
    if (std::ranges::none_of(list,
                             [&](const SmallTriangleConfig& config) { return config.fits(p, target); })) {
      list.push_back({order, order, 1});
    }
    return list;
  }

  bool fits(const Problem& p, const Target& target) const {
    return order >= std::max<Index>(Triangle(p).order, 4) && order <= kLargestOrder && order % 4 == 0 &&
           team >= order && team % order == 0 && teams >= 1 &&
           Index{team} * teams <= std::min(target.device.max_block_threads, 256) &&
           shared_bytes(p) <= std::min(target.device.shared_bytes, 48 * kKiB) && blocks(p) <= kMaxSize;
  }

  double estimate(const Problem& p, const Target& target) const {
    const DeviceInfo& device = target.device;
    const double blocks_per_unit = ceil_div(blocks(p), device.compute_units);
    // In multiply-adds. Moving an element takes as long whatever its type.
    const double moves = is_double(p.type) ? 10 : 20;
    const double thread_work = order * (order + moves) + moves * order * order / team;
    const double work_us = blocks_per_unit * team * teams * thread_work / scalar_rate(device, p.type);
    if (device.is_cpu) return launch_us(device) + 10 * work_us;

    const double residents = std::clamp<Index>(device.unit_shared_bytes / shared_bytes(p), 1, 24);
    const double block_us = 1.2 + 0.03 * order * size_of(p.type) / 4;
    const double latency_us = block_us * std::max(1.0, blocks_per_unit / residents);
    const double busy_us = std::max(work_us, memory_us(device, 1.3 * bytes_of(p)));
    return launch_us(device) + std::max(busy_us, latency_us) + 0.2 * std::min(busy_us, latency_us);
  }

  Plan plan(const Problem& p, const Target& target) const {
    Launch launch = triangle_launch(p, "portable/level3/small.cl", "small_triangle", blocks(p), team * teams);
    launch.kernel.define("ORDER", order).define("TEAM", team).define("TEAMS", teams);
    const Index gpu_options =
        Triangle::kAByRows | Triangle::kBByRows | Triangle::kMultiply | Triangle::kInvert;
    fix_options(launch, Triangle(p), target.device.is_cpu ? 0 : gpu_options);
    return {{launch}};
  }

 private:
  Index blocks(const Problem& p) const {
    return ceil_div(ceil_div(Triangle(p).count, team) * p.batch, teams);
  }
  Index shared_bytes(const Problem& p) const {
    const Index column_bytes = Index{order} * size_of(p.type) + 16;
    return teams * (order + team + 1) * column_bytes;
  }
};

}  // namespace

const Family* triangle_small_family() { return FamilyOf<SmallTriangleConfig>::instance(); }

}  // namespace tw
