#include <algorithm>

#include "ops/gemm/families/cpu/negligible.hpp"
#include "ops/triangular/families/triangle.hpp"
#include "plan/roofline.hpp"

namespace tw {
namespace {

/// Substitution on vectors of columns, for OpenCL CPUs: `kernels/opencl/level3/vector_triangle.cl`.
struct VectorTriangleConfig {
  int tasks = 2;  ///< For each core. More balance the load better, and each packs the triangle again.

  static constexpr std::string_view kName = "triangle_vector";
  static constexpr Domain kDomain{.operations = kTriangularOperations, .needs = {Capability::cpu}};
  static constexpr auto parameters() {
    return std::array{Parameter<VectorTriangleConfig>{"tasks", &VectorTriangleConfig::tasks}};
  }

  static bool serves(const Problem& p, const DeviceInfo& device) {
    return Triangle(p).order <= largest_order(p, device);
  }
  static std::vector<VectorTriangleConfig> space(const Problem& p, const Target& /*target*/) {
    if (p.op == Op::trtri || Triangle(p).count <= kLanes) return {{1}};
    return {{1}, {4}};
  }
  bool fits(const Problem& /*p*/, const Target& /*target*/) const { return tasks >= 1; }

  double estimate(const Problem& p, const Target& target) const {
    constexpr double kCyclesToPack = 4;
    constexpr double kCyclesToTurn = 5;  // an element of B, into a vector and back
    constexpr double kShareOfPeak = 0.75;
    const DeviceInfo& device = target.device;
    if (cpu::is_negligible(p, device)) return launch_us(device);
    const double order = Triangle(p).order;
    const double columns = share(p, device);
    const double cycles = 200 + order * (order / 2 * kCyclesToPack + columns * kCyclesToTurn);
    const double task_us = cycles / (device.clock_ghz * 1e3) +
                           order * order / 2 * columns / (kShareOfPeak * scalar_rate(device, p.type));
    return launch_us(device) + task_us * ceil_div(blocks(p, device), device.compute_units);
  }

  Plan plan(const Problem& p, const Target& target) const {
    Launch launch = triangle_launch(p, "opencl/level3/vector_triangle.cl", "vector_triangle",
                                    blocks(p, target.device), 1);
    launch.kernel.define("MAX_ORDER", largest_order(p, target.device));
    launch.arguments.emplace_back(share(p, target.device));
    return {{launch}};
  }

 private:
  static constexpr Index kLanes = 16;
  /// The packed triangle is on a work-item's stack, and should stay near the first cache.
  static Index largest_order(const Problem& p, const DeviceInfo& device) {
    if (device.stack_bytes < 512 * kKiB) return 32;
    return is_complex(p.type) ? 64 : 128;
  }

  /// Columns for one work-item. An inversion overwrites its triangle, so one work-item does all of it.
  Index share(const Problem& p, const DeviceInfo& device) const {
    const Index shares = p.op == Op::trtri ? 1 : ceil_div(Index{tasks} * device.compute_units, p.batch);
    return round_up(ceil_div(Triangle(p).count, shares), kLanes);
  }
  Index blocks(const Problem& p, const DeviceInfo& device) const {
    return ceil_div(Triangle(p).count, share(p, device)) * p.batch;
  }
};

}  // namespace

const Family* triangle_vector_family() { return FamilyOf<VectorTriangleConfig>::instance(); }

}  // namespace tw
