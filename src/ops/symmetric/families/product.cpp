#include <algorithm>
#include <bit>

#include "ops/gemm/families/product.hpp"
#include "ops/symmetric/operation.hpp"
#include "plan/children.hpp"
#include "plan/roofline.hpp"

// SYMM and HEMM. Where the mirrored matrix exceeds the scratch limit, `recursive` cuts the problem down to
// these.
namespace tw {
namespace {

Index symmetric_order(const Problem& p) { return extent_of(p, Slot::a).rows; }

/// As `kernels/portable/level3/symmetric.h` has them.
Index symmetric_options(const Problem& p) {
  return (p.uplo == Uplo::upper ? 1 : 0) | (p.op == Op::hemm ? 2 : 0) | (p.side == Side::right ? 4 : 0);
}

/// Mirrors A into scratch, and leaves the rest to GEMM.
struct MirrorConfig {
  static constexpr std::string_view kName = "symm_mirror";
  static constexpr Domain kDomain{.operations = symmetric::kProducts};
  static constexpr auto parameters() { return std::array<Parameter<MirrorConfig>, 0>{}; }

  static std::vector<MirrorConfig> space(const Problem& /*p*/, const Target& /*target*/) { return {{}}; }
  bool fits(const Problem& p, const Target& target) const {
    return mirror_bytes(p) <= round_down(target.scratch_limit, kScratchAlignment);
  }

  double estimate(const Problem& p, const Target& target) const {
    return launch_us(target.device) + memory_us(target.device, 2 * mirror_bytes(p)) +
           estimate_children(plan(p, target), target);
  }

  Plan plan(const Problem& p, const Target& target) const {
    constexpr Index kTile = 32;
    const Index order = symmetric_order(p);
    const Index tiles = ceil_div(order, kTile);
    const auto threads =
        static_cast<int>(std::bit_floor<unsigned>(std::min(256, target.device.max_block_threads)));
    const Layout layout{ld(p), copies(p) == 1 ? 0 : ld(p) * order};

    Plan plan;
    const View full = plan.reserve(static_cast<Index>(mirror_bytes(p)));
    Launch mirror{.kernel = {"portable/level3/mirror.cl", "mirror_triangle"},
                  .blocks = tiles * tiles * copies(p),
                  .threads = threads,
                  .arguments = {matrix_argument(p, Slot::a), MatrixArgument{full, layout.ld, layout.stride},
                                order, symmetric_options(p)}};
    mirror.kernel.define("IN_TYPE", p.type).define("TILE", kTile).define("THREADS", threads);
    plan.steps.emplace_back(mirror);

    Child product{.problem = {.type = p.type,
                              .m = p.m,
                              .n = p.n,
                              .k = order,
                              .batch = p.batch,
                              .a = layout,
                              .b = p.b,
                              .c = p.c},
                  .a = full};
    if (p.side == Side::right) {
      std::swap(product.a, product.b);
      std::swap(product.problem.a, product.problem.b);
    }
    plan.add_child(p, product);
    return plan;
  }

 private:
  static Index ld(const Problem& p) { return round_up(symmetric_order(p), kMaxAlignment / size_of(p.type)); }
  static Index copies(const Problem& p) { return p.a.stride == 0 && !p.indirect ? 1 : p.batch; }
  static double mirror_bytes(const Problem& p) {
    return 1.0 * ld(p) * symmetric_order(p) * copies(p) * size_of(p.type);
  }
};

/// One launch and no scratch, for small orders: `kernels/portable/level3/symmetric.cl`.
struct DirectSymmetricConfig {
  static constexpr std::string_view kName = "symm_direct";
  static constexpr Domain kDomain{.operations = symmetric::kProducts};
  static constexpr auto parameters() { return std::array<Parameter<DirectSymmetricConfig>, 0>{}; }

  static bool serves(const Problem& p, const DeviceInfo& /*device*/) { return symmetric_order(p) <= 128; }
  static std::vector<DirectSymmetricConfig> space(const Problem& /*p*/, const Target& /*target*/) {
    return {{}};
  }
  bool fits(const Problem& /*p*/, const Target& /*target*/) const { return true; }

  double estimate(const Problem& p, const Target& target) const {
    const DeviceInfo& device = target.device;
    const double share_of_peak = device.is_cpu ? 0.01 : 0.04;
    const double products = 1.0 * p.m * p.n * p.batch * (symmetric_order(p) + 8);
    const double latency_us = device.is_cpu ? 0 : 0.1 * symmetric_order(p);
    return launch_us(device) + latency_us + memory_us(device, bytes_of(p)) +
           products / (share_of_peak * device.compute_units * scalar_rate(device, p.type));
  }

  Plan plan(const Problem& p, const Target& target) const {
    const int threads = std::min(128, target.device.max_block_threads);
    Launch launch{.kernel = epilogue_kernel(p, "portable/level3/symmetric.cl", "symmetric_product"),
                  .blocks = ceil_div(p.m * p.n * p.batch, threads),
                  .threads = threads,
                  .arguments = epilogue_arguments(p)};
    launch.kernel.define("THREADS", threads);
    launch.arguments.insert(launch.arguments.end(), {p.m, p.n, p.batch, matrix_argument(p, Slot::a),
                                                     matrix_argument(p, Slot::b), symmetric_options(p)});
    return {{launch}};
  }
};

}  // namespace

const Family* symm_mirror_family() { return FamilyOf<MirrorConfig>::instance(); }
const Family* symm_direct_family() { return FamilyOf<DirectSymmetricConfig>::instance(); }

}  // namespace tw
