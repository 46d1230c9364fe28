// GETRF for batches of small matrices.
#include <bit>

#include "ops/lu/kernels/lu_layout.h"
#include "plan/parameters.hpp"
#include "plan/small_batch.hpp"

namespace tw::lu {
namespace {

Launch batch_launch(const Problem& p, std::string file, std::string entry) {
  Launch launch{.kernel = {std::move(file), std::move(entry)},
                .arguments = KernelArguments<void(GETRF_BATCH_PARAMETERS)>::of(
                    matrix_argument(p, Slot::a), matrix_argument(p, Slot::pivots),
                    matrix_argument(p, Slot::info), p.batch)};
  launch.kernel.define("IN_TYPE", p.type)
      .define("ROWS", p.m)
      .define("COLUMNS", p.n)
      .define("WIDE_PIVOTS", p.wide_pivots);
  return launch;
}

struct ThreadConfig : ThreadPerMatrix<ThreadConfig> {
  static constexpr std::string_view kName = "getrf_thread";
  static constexpr Domain kDomain{.operations = {Op::getrf}};
  static Launch launch(const Problem& p) {
    return batch_launch(p, "portable/getrf_thread.cl", "getrf_thread");
  }
};

/// A lane for each row.
struct WarpConfig {
  int threads = 128;

  static constexpr std::string_view kName = "getrf_warp";
  static constexpr Domain kDomain{.operations = {Op::getrf},
                                  .needs = {Capability::cuda_cpp, Capability::mma_sync}};
  static constexpr auto parameters() {
    return std::array{Parameter<WarpConfig>{"threads", &WarpConfig::threads}};
  }

  static bool serves(const Problem& p, const DeviceInfo& /*device*/) {
    return p.batch >= kSmallestBatch && p.m > 1 && p.n > 0 && std::max(p.m, p.n) <= 32;
  }
  static std::vector<WarpConfig> space(const Problem& /*p*/, const Target& /*target*/) {
    return {{128}, {64}, {256}};
  }
  bool fits(const Problem& /*p*/, const Target& /*target*/) const {
    return threads > 0 && threads % 32 == 0 && threads <= 256;
  }

  double estimate(const Problem& p, const Target& target) const {
    const double steps = static_cast<double>(std::min(p.m, p.n));
    const double shuffles = steps * (p.n - steps / 2) * size_of(p.type) / 4;
    return small_batch_us(p, target.device, (1.3 * shuffles + 18 * steps) * team(p) / 32);
  }

  Plan plan(const Problem& p, const Target& /*target*/) const {
    Launch launch = batch_launch(p, "cuda/getrf_warp.cu", "getrf_warp");
    launch.kernel.define("TEAM", team(p)).define("THREADS", threads);
    launch.blocks = ceil_div(p.batch, threads / team(p));
    launch.threads = threads;
    return {{launch}};
  }

 private:
  static Index team(const Problem& p) { return std::bit_ceil(static_cast<unsigned>(p.m)); }
};

}  // namespace

const Family* thread_family() { return FamilyOf<ThreadConfig>::instance(); }
const Family* warp_family() { return FamilyOf<WarpConfig>::instance(); }

}  // namespace tw::lu
