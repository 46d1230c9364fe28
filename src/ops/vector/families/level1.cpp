#include <algorithm>

#include "ops/vector/families/view.hpp"

namespace tw::vector {
namespace {

/// Elements that a thread has in flight: `bytes` on a GPU, and two vector registers on a CPU.
int items_of(const Problem& p, const DeviceInfo& device, int bytes) {
  return std::max((device.is_cpu ? 2 * device.vector_bytes : bytes) / size_of(p.type), 1);
}

bool is_flight_size(int bytes) { return bytes == 16 || bytes == 32 || bytes == 64; }

/// What a work-item of a CPU should take at least, to repay its start.
constexpr Index kCpuTaskBytes = 128 * kKiB;

/// `kernels/portable/vector/map.cl`.
struct MapConfig {
  int bytes = 32;  ///< Of each vector, that a GPU's thread has in flight.

  static constexpr std::string_view kName = "vector_map";
  static constexpr Domain kDomain{.operations = kMaps};
  static constexpr auto parameters() { return std::array{Parameter<MapConfig>{"bytes", &MapConfig::bytes}}; }

  static std::vector<MapConfig> space(const Problem& /*p*/, const Target& target) {
    return target.device.is_cpu ? std::vector<MapConfig>{{}} : std::vector<MapConfig>{{16}, {32}, {64}};
  }
  bool fits(const Problem& /*p*/, const Target& /*target*/) const { return is_flight_size(bytes); }
  double estimate(const Problem& p, const Target& target) const { return streaming_us(p, target.device); }

  Plan plan(const Problem& p, const Target& target) const {
    return {{launch(p, target.device, p.op, vector_argument(p, Slot::y))}};
  }

  Launch launch(const Problem& p, const DeviceInfo& device, Op action, const MatrixArgument& y) const {
    const int threads = threads_on(device);
    const int items = items_of(p, device, bytes);
    const Index steps = device.is_cpu ? kCpuTaskBytes / (Index{items} * size_of(p.type)) : 1;
    const Index tiles = ceil_div(p.n, steps * threads * items);
    Launch map{
        vector_kernel(p, "map", "vector_map"),
        tiles * p.batch,
        threads,
        {alpha_argument(p), beta_argument(p), vector_argument(p, Slot::x), y, matrix_argument(p, Slot::a),
         p.n, static_cast<Index>(action) - static_cast<Index>(Op::swap), tiles, steps}};
    map.kernel.define("THREADS", threads).define("ITEMS", items);
    return map;
  }
};

/// `kernels/portable/vector/reduce.cl`.
struct ReduceConfig {
  int bytes = 32;  ///< Of each vector, that a GPU's thread has in flight.
  int blocks = 8;  ///< For each compute unit, at most. 0: one for each vector, which needs no scratch.

  static constexpr std::string_view kName = "vector_reduce";
  static constexpr Domain kDomain{.operations = kReductions};
  static constexpr auto parameters() {
    using P = Parameter<ReduceConfig>;
    return std::array{P{"bytes", &ReduceConfig::bytes}, P{"blocks", &ReduceConfig::blocks}};
  }

  static std::vector<ReduceConfig> space(const Problem& /*p*/, const Target& target) {
    if (target.device.is_cpu) return {{32, 8}, {32, 0}};
    return {{32, 4}, {64, 4}, {64, 8}, {32, 8}, {32, 16}, {64, 2}, {32, 0}, {64, 0}};
  }

  bool fits(const Problem& p, const Target& target) const {
    return is_flight_size(bytes) && scratch_bytes(p, target.device) <= target.scratch_limit;
  }

  double estimate(const Problem& p, const Target& target) const {
    const DeviceInfo& device = target.device;
    const Index count = tiles(p, device);
    const double busy = 1.0 * count * p.batch / (device.compute_units * (device.is_cpu ? 1 : 4));
    return streaming_us(p, device, std::min(device.is_cpu ? busy : 2 * busy, 1.0)) +
           (count > 1 ? launch_us(device) : 0);
  }

  Plan plan(const Problem& p, const Target& target) const {
    const DeviceInfo& device = target.device;
    const Index count = tiles(p, device);
    const int items = items_of(p, device, bytes);
    KernelSource kernel = vector_kernel(p, "reduce", "vector_reduce");
    kernel.define("REDUCTION", p.op == Op::nrm2    ? "NRM2"
                               : p.op == Op::asum  ? "ASUM"
                               : p.op == Op::iamax ? "IAMAX"
                                                   : "DOT");
    kernel.define("THREADS", threads_on(device)).define("ITEMS", items);
    kernel.define("CHAINS", device.is_cpu && p.op != Op::iamax ? items : 1);

    Plan plan;
    const MatrixArgument partials{plan.reserve(scratch_bytes(p, device))};
    const auto add_launch = [&](Index length, Index tiles_of_launch, Index merged) {
      plan.steps.emplace_back(
          Launch{kernel,
                 tiles_of_launch * p.batch,
                 threads_on(device),
                 {vector_argument(p, Slot::x), vector_argument(p, Slot::y), matrix_argument(p, Slot::result),
                  partials, length, Index{p.op == Op::dotc}, tiles_of_launch, steps(p, device), merged}});
    };
    add_launch(length_of(p, Slot::x), count, 0);
    if (count > 1) add_launch(0, 1, count);
    return plan;
  }

 private:
  Index step_elements(const Problem& p, const DeviceInfo& device) const {
    return Index{threads_on(device)} * items_of(p, device, bytes);
  }
  Index steps(const Problem& p, const DeviceInfo& device) const {
    const Index step = step_elements(p, device);
    const Index wanted = std::max<Index>(Index{blocks} * device.compute_units / p.batch, 1);
    return std::max(ceil_div(p.n, step * wanted),
                    device.is_cpu ? kCpuTaskBytes / (step * size_of(p.type)) : 1);
  }
  Index tiles(const Problem& p, const DeviceInfo& device) const {
    return std::max<Index>(ceil_div(p.n, steps(p, device) * step_elements(p, device)), 1);
  }
  Index scratch_bytes(const Problem& p, const DeviceInfo& device) const {
    constexpr Index kLargestPartial = 3 * sizeof(double);
    const Index count = tiles(p, device);
    return count == 1 ? 0 : round_up(count * p.batch * kLargestPartial, kScratchAlignment);
  }
};

/// `kernels/portable/vector/rotation.cl`.
struct RotationConfig {
  static constexpr std::string_view kName = "rotation";
  static constexpr Domain kDomain{.operations = kRotations};
  static constexpr auto parameters() { return std::array<Parameter<RotationConfig>, 0>{}; }

  static std::vector<RotationConfig> space(const Problem& /*p*/, const Target& /*target*/) { return {{}}; }
  bool fits(const Problem& /*p*/, const Target& /*target*/) const { return true; }
  double estimate(const Problem& p, const Target& target) const { return streaming_us(p, target.device); }

  Plan plan(const Problem& p, const Target& target) const {
    const int threads = threads_on(target.device, 64);
    Launch launch{
        vector_kernel(p, "rotation", "vector_rotation"),
        ceil_div(p.batch, threads),
        threads,
        {matrix_argument(p, Slot::a), matrix_argument(p, Slot::b), vector_argument(p, Slot::x),
         vector_argument(p, Slot::y), matrix_argument(p, Slot::result), p.batch, Index{p.op == Op::rotmg}}};
    launch.kernel.define("THREADS", threads);
    return {{launch}};
  }
};

}  // namespace

Launch copy_of_x(const Problem& problem, const DeviceInfo& device, const MatrixArgument& to) {
  return MapConfig{}.launch(problem, device, Op::copy, to);
}

std::vector<const Family*> level1_families() {
  return {FamilyOf<MapConfig>::instance(), FamilyOf<ReduceConfig>::instance(),
          FamilyOf<RotationConfig>::instance()};
}

}  // namespace tw::vector
