#include <algorithm>

#include "ops/vector/families/view.hpp"

namespace tw::vector {
namespace {

/// `kernels/opencl/cpu_gemv.cl`.
struct CpuGemvConfig {
  int columns = 4;  ///< That are streamed side by side.
  int split = 0;    ///< Whether the cores share out x, and not y.

  static constexpr std::string_view kName = "cpu_gemv";
  static constexpr Domain kDomain{.operations = {Op::gemv}, .needs = {Capability::cpu}};
  static constexpr auto parameters() {
    using P = Parameter<CpuGemvConfig>;
    return std::array{P{"columns", &CpuGemvConfig::columns}, P{"split", &CpuGemvConfig::split}};
  }

  static std::vector<CpuGemvConfig> space(const Problem& /*p*/, const Target& /*target*/) {
    return {{4, 0}, {4, 1}, {8, 0}, {8, 1}};
  }
  bool fits(const Problem& p, const Target& target) const {
    const Index count = splits(p, target.device);
    return columns >= 1 && columns <= 8 &&
           (split == 0 ||
            (count > 1 && partial_bytes(p, count) <= round_down(target.scratch_limit, kScratchAlignment)));
  }

  double estimate(const Problem& p, const Target& target) const {
    const DeviceInfo& device = target.device;
    const Index count = splits(p, device);
    const double tasks = 1.0 * ceil_div(length_of(p, Slot::y), outputs(p, device)) * count * p.batch;
    return streaming_us(p, device, std::min(tasks / device.compute_units, 1.0)) +
           (count > 1 ? launch_us(device) + memory_us(device, 2 * partial_bytes(p, count)) : 0);
  }

  Plan plan(const Problem& p, const Target& target) const {
    const DeviceInfo& device = target.device;
    const Index count = splits(p, device);
    const Index tiles = ceil_div(length_of(p, Slot::y), outputs(p, device));
    Plan plan;
    const MatrixArgument partials = count > 1 ? reserve_partials(plan, p, count) : MatrixArgument{};
    Launch launch{{"opencl/cpu_gemv.cl", "cpu_gemv"},
                  tiles * count * p.batch,
                  1,
                  {alpha_argument(p), beta_argument(p), matrix_argument(p, Slot::a),
                   vector_argument(p, Slot::x), vector_argument(p, Slot::y), partials, p.m, p.n,
                   Index{p.trans_a != Trans::n}, Index{conjugates_matrix(p)}, outputs(p, device), tiles,
                   count, ceil_div(length_of(p, Slot::x), count)}};
    launch.kernel.define("IN_TYPE", p.type).define("TILE", tile(p)).define("COLUMNS", columns);
    launch.kernel.define("LANES", std::clamp(device.vector_bytes / size_of(real_of(p.type)), 4, 16));
    plan.steps.emplace_back(launch);
    if (count > 1) plan.steps.emplace_back(sum_of_splits(p, device, partials, count));
    return plan;
  }

 private:
  /// Sums and factors of this length stay in the first cache.
  static Index tile(const Problem& p) { return 16 * kKiB / size_of(p.type); }
  static Index tasks_wanted(const Problem& p, const DeviceInfo& device) {
    return ceil_div(Index{2} * device.compute_units, p.batch);
  }
  Index outputs(const Problem& p, const DeviceInfo& device) const {
    // Shorter runs would waste cache lines of A, or copies of x.
    const Index shortest = p.trans_a == Trans::n ? 512 / size_of(p.type) : 16;
    if (split != 0) return tile(p);
    return std::min(round_up(ceil_div(length_of(p, Slot::y), tasks_wanted(p, device)), shortest), tile(p));
  }
  Index splits(const Problem& p, const DeviceInfo& device) const {
    return split != 0 ? std::min(tasks_wanted(p, device), ceil_div(length_of(p, Slot::x), 256)) : 1;
  }
};

}  // namespace

const Family* cpu_gemv_family() { return FamilyOf<CpuGemvConfig>::instance(); }

}  // namespace tw::vector
