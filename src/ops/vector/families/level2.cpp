// The families that serve every structure and storage.
#include <algorithm>
#include <bit>

#include "ops/vector/families/view.hpp"
#include "plan/children.hpp"

namespace tw::vector {
namespace {

/// A block of `kernels/portable/vector/lines.h`.
struct Lines {
  int lines = 1;
  int lanes = 1;

  Launch launch(const Problem& p, const DeviceInfo& device, const std::string& file, Index blocks) const {
    Launch made{vector_kernel(p, file, "view_" + file), blocks, lines * lanes};
    made.kernel.define("LINES", lines).define("LANES", lanes).define("IN_FLIGHT", device.is_cpu ? 1 : 4);
    return made;
  }
};

/// `kernels/portable/vector/product.cl`. A triangular product works from a copy of x.
struct ViewProductConfig {
  int lanes = 16;  ///< Threads of a GPU on one line.

  static constexpr std::string_view kName = "view_product";
  static constexpr Domain kDomain{.operations = kProducts | kTriangularProducts};
  static constexpr auto parameters() {
    return std::array{Parameter<ViewProductConfig>{"lanes", &ViewProductConfig::lanes}};
  }

  static std::vector<ViewProductConfig> space(const Problem& /*p*/, const Target& target) {
    if (target.device.is_cpu) return {{}};
    return {{16}, {32}, {4}, {1}};
  }
  bool fits(const Problem& p, const Target& target) const {
    return lanes <= 32 && std::has_single_bit(static_cast<unsigned>(lanes)) &&
           (kProducts.contains(p.op) || copy_bytes(p) <= round_down(target.scratch_limit, kScratchAlignment));
  }

  double estimate(const Problem& p, const Target& target) const {
    const DeviceInfo& device = target.device;
    const double busy = 1.0 * tiles(p, device) * p.batch / (device.compute_units * (device.is_cpu ? 1 : 8));
    // A thread's start costs as much as a dozen loads, and few lanes use only a part of each cache line.
    const auto [below, above] = diagonals_of(p);
    const double loads = 1.0 * std::min(below + above + 1, length_of(p, Slot::x)) / lanes;
    const double on_gpu = 0.6 * loads / (loads + 12) * (lanes < 8 && loads > 32 ? 0.3 : 1);
    const double share = (device.is_cpu ? 0.1 : on_gpu) * std::min(busy, 1.0) / (is_mirrored(p.op) ? 2 : 1);
    return streaming_us(p, device, share) + (kProducts.contains(p.op) ? 0 : launch_us(device));
  }

  Plan plan(const Problem& p, const Target& target) const {
    const DeviceInfo& device = target.device;
    Plan plan;
    MatrixArgument x = vector_argument(p, Slot::x);
    const MatrixArgument y = vector_argument(p, output_of(p));
    Launch launch = block(device).launch(p, device, "product", tiles(p, device) * p.batch);
    launch.arguments = {alpha_argument(p), beta_argument(p)};
    if (kTriangular.contains(p.op)) {
      x = {plan.reserve(static_cast<Index>(copy_bytes(p))), 1, p.n};
      plan.steps.emplace_back(copy_of_x(p, device, x));
      launch.arguments = {constant_argument(p, 1), constant_argument(p, 0)};
    }
    add_view(launch.arguments, p);
    launch.arguments.insert(launch.arguments.end(), {x, y, length_of(p, output_of(p)), tiles(p, device)});
    plan.steps.emplace_back(launch);
    return plan;
  }

 private:
  Lines block(const DeviceInfo& device) const {
    return device.is_cpu
               ? Lines{16, 1}
               : Lines{std::max(threads_on(device) / lanes, 1), std::min(lanes, threads_on(device))};
  }
  Index tiles(const Problem& p, const DeviceInfo& device) const {
    return ceil_div(length_of(p, output_of(p)), block(device).lines);
  }
  static double copy_bytes(const Problem& p) { return 1.0 * p.n * p.batch * size_of(p.type); }
};

/// `kernels/portable/vector/sweep.cl`.
struct SweepConfig {
  static constexpr std::string_view kName = "view_sweep";
  static constexpr Domain kDomain{.operations = kTriangular};
  static constexpr auto parameters() { return std::array<Parameter<SweepConfig>, 0>{}; }

  static std::vector<SweepConfig> space(const Problem& /*p*/, const Target& /*target*/) { return {{}}; }
  bool fits(const Problem& /*p*/, const Target& /*target*/) const { return true; }

  double estimate(const Problem& p, const Target& target) const {
    const DeviceInfo& device = target.device;
    const double busy = 1.0 * p.batch / (device.compute_units * (device.is_cpu ? 1 : 4));
    const double line_us = device.is_cpu ? 0 : kSolves.contains(p.op) ? 0.1 : 0.05;
    return streaming_us(p, device, (device.is_cpu ? 0.1 : 0.5) * std::min(busy, 1.0)) + line_us * p.n;
  }

  Plan plan(const Problem& p, const Target& target) const {
    const int threads = threads_on(target.device, 512);
    const int lines = std::min(threads, 32);
    Launch launch = Lines{lines, threads / lines}.launch(p, target.device, "sweep", p.batch);
    add_view(launch.arguments, p);
    launch.arguments.insert(launch.arguments.end(),
                            {vector_argument(p, Slot::x), Index{kSolves.contains(p.op)}});
    return {{launch}};
  }
};

/// TRSV and TRMV as TRSM and TRMM with one column, whose kernels spread one matrix over the device.
struct OneColumnConfig {
  static constexpr std::string_view kName = "one_column";
  static constexpr Domain kDomain{.operations = {Op::trsv, Op::trmv}};
  static constexpr auto parameters() { return std::array<Parameter<OneColumnConfig>, 0>{}; }

  static bool serves(const Problem& p, const DeviceInfo& /*device*/) {
    return p.n > 32 && p.x.inc == 1 && !p.conjugated;
  }
  static std::vector<OneColumnConfig> space(const Problem& /*p*/, const Target& /*target*/) { return {{}}; }
  bool fits(const Problem& /*p*/, const Target& /*target*/) const { return true; }
  double estimate(const Problem& p, const Target& target) const {
    return estimate_children(plan(p, target), target);
  }

  Plan plan(const Problem& p, const Target& /*target*/) const {
    Plan plan;
    plan.add_child(p, {.problem = {.op = p.op == Op::trsv ? Op::trsm : Op::trmm,
                                   .type = p.type,
                                   .trans_a = p.trans_a,
                                   .uplo = p.uplo,
                                   .diag = p.diag,
                                   .m = p.n,
                                   .n = 1,
                                   .batch = p.batch,
                                   .a = p.a,
                                   .b = {p.n, p.x.stride}},
                       .b = {Slot::x},
                       .alpha = constant_argument(p, 1),
                       .beta = constant_argument(p, 0)});
    return plan;
  }
};

/// `kernels/portable/vector/update.cl`.
struct UpdateConfig {
  int columns = 8;  ///< Of a thread.
  int steps = 2;    ///< Rows of a GPU's thread.

  static constexpr std::string_view kName = "view_update";
  static constexpr Domain kDomain{.operations = kUpdates};
  static constexpr auto parameters() {
    using P = Parameter<UpdateConfig>;
    return std::array{P{"columns", &UpdateConfig::columns}, P{"steps", &UpdateConfig::steps}};
  }

  static std::vector<UpdateConfig> space(const Problem& p, const Target& target) {
    if (target.device.is_cpu) return {{4, 1}};
    const int usual = size_of(p.type) == 4 ? 8 : 4;
    return {{usual, 4}, {usual, 1}, {usual, 2}, {usual, 8}, {2 * usual, 2}, {2 * usual, 4}, {usual / 2, 4}};
  }
  bool fits(const Problem& /*p*/, const Target& /*target*/) const {
    return columns >= 1 && columns <= 16 && steps >= 1 && steps <= 64;
  }
  double estimate(const Problem& p, const Target& target) const { return streaming_us(p, target.device); }

  Plan plan(const Problem& p, const Target& target) const {
    const int threads = threads_on(target.device);
    const Index rows = target.device.is_cpu ? 4096 : steps;
    const Index down = std::min<Index>(threads, static_cast<Index>(std::bit_ceil<std::uint64_t>(p.m)));
    const Index row_tiles = ceil_div(p.m, down * rows);
    const Index column_tiles = ceil_div(p.n, threads / down * columns);
    Launch launch{vector_kernel(p, "update", "view_update"),
                  row_tiles * column_tiles * p.batch,
                  threads,
                  {alpha_argument(p)}};
    launch.kernel.define("THREADS", threads).define("COLUMNS", columns);
    add_view(launch.arguments, p);
    launch.arguments.insert(
        launch.arguments.end(),
        {vector_argument(p, Slot::x), vector_argument(p, kRank1Updates.contains(p.op) ? Slot::x : Slot::y),
         Index{kRank2Updates.contains(p.op)}, down, rows, row_tiles, column_tiles});
    return {{launch}};
  }
};

}  // namespace

std::vector<const Family*> level2_families() {
  return {FamilyOf<ViewProductConfig>::instance(), FamilyOf<SweepConfig>::instance(),
          FamilyOf<OneColumnConfig>::instance(), FamilyOf<UpdateConfig>::instance()};
}

}  // namespace tw::vector
