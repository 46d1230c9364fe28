// POTRF for batches of small matrices.
#include <bit>

#include "ops/cholesky/kernels/cholesky_layout.h"
#include "plan/parameters.hpp"
#include "plan/small_batch.hpp"

namespace tw::cholesky {
namespace {

Launch batch_launch(const Problem& p, std::string file, std::string entry) {
  Launch launch{
      .kernel = {std::move(file), std::move(entry)},
      .arguments = KernelArguments<void(POTRF_BATCH_PARAMETERS)>::of(
          matrix_argument(p, Slot::a), matrix_argument(p, Slot::info), reports_nan_argument(p), p.batch)};
  launch.kernel.define("IN_TYPE", p.type).define("ORDER", p.n).define("BY_ROWS", p.uplo == Uplo::upper);
  return launch;
}

struct ThreadConfig : ThreadPerMatrix<ThreadConfig> {
  static constexpr std::string_view kName = "potrf_thread";
  static constexpr Domain kDomain{.operations = {Op::potrf}};
  static Launch launch(const Problem& p) {
    return batch_launch(p, "portable/potrf_thread.cl", "potrf_thread");
  }
};

/// A team of lanes for each matrix. A smaller team needs fewer shuffles, and more registers.
struct WarpConfig {
  int team = 32;
  int threads = 128;

  static constexpr std::string_view kName = "potrf_warp";
  static constexpr Domain kDomain{.operations = {Op::potrf}, .needs = {Capability::cuda_cpp}};
  static constexpr auto parameters() {
    return std::to_array<Parameter<WarpConfig>>(
        {{"team", &WarpConfig::team}, {"threads", &WarpConfig::threads}});
  }

  static bool serves(const Problem& p, const DeviceInfo& /*device*/) {
    return p.batch >= kSmallestBatch && p.n > 1 && p.n <= 48;
  }

  static std::vector<WarpConfig> space(const Problem& p, const Target& /*target*/) {
    std::vector<WarpConfig> configs;
    for (int team = 4; team <= 32 && (team == 4 || team < 2 * p.n); team *= 2) {
      for (const int threads : {128, 64, 32}) configs.push_back({team, threads});
    }
    return configs;
  }

  bool fits(const Problem& p, const Target& target) const {
    constexpr Index kMostRegisters = 200;
    if (team < 1 || team > 32 || !std::has_single_bit(unsigned(team)) || threads % 32 != 0) return false;
    const Index staged = p.uplo == Uplo::upper ? threads / team * p.n * (p.n | 1) * size_of(p.type) : 0;
    return fits_block(target.device, threads, staged) && threads <= 256 &&
           held(p) * size_of(p.type) / 4 <= kMostRegisters;
  }

  double estimate(const Problem& p, const Target& target) const {
    const double shuffles = p.n * (p.n + 1) / 2.0 * size_of(p.type) / 4;
    const double products = held(p) * (p.n / 2.5 + 8) + 20.0 * p.n;
    const double warp_cycles = shuffles + 32 * products * cycles_of_multiply_add(target.device, p.type);
    // A team reads a run of a column, and short runs waste requests.
    const double requests = 2.0 * held(p) * std::max(1.0, 32.0 / team) * (p.uplo == Uplo::upper ? 2 : 1);
    // Registers limit the warps that hide the chain of columns.
    const double crowding = 0.8 * (1 + held(p) * size_of(p.type) / 800.0) * (1 + 1.5 / team);
    return crowding * small_batch_us(p, target.device, (warp_cycles + requests) * team / 32);
  }

  Plan plan(const Problem& p, const Target& /*target*/) const {
    Launch launch = batch_launch(p, "cuda/potrf_warp.cu", "potrf_warp");
    launch.kernel.define("TEAM", team).define("THREADS", threads);
    launch.blocks = ceil_div(p.batch, threads / team);
    launch.threads = threads;
    return {{launch}};
  }

 private:
  /// The elements in one lane.
  Index held(const Problem& p) const {
    Index count = 0;
    for (Index top = 0; top < p.n; top += team) count += std::min(top + team, p.n);
    return count;
  }
};

}  // namespace

const Family* thread_family() { return FamilyOf<ThreadConfig>::instance(); }
const Family* warp_family() { return FamilyOf<WarpConfig>::instance(); }

}  // namespace tw::cholesky
