// SYEV and GESVD of small square matrices, in one launch and with no scratch.
#include <algorithm>
#include <bit>

#include "ops/spectral/kernels/spectral_layout.h"
#include "plan/parameters.hpp"
#include "plan/small_batch.hpp"

namespace tw::spectral {
namespace {

template <Op kOp>
struct JacobiConfig {
  int team = 32;     ///< The threads of one matrix.
  int matrices = 1;  ///< In a block.

  static constexpr std::string_view kName = kOp == Op::syev ? "syev_jacobi" : "gesvd_jacobi";
  static constexpr Domain kDomain{.operations = {kOp}};
  static constexpr auto parameters() {
    return std::to_array<Parameter<JacobiConfig>>(
        {{"team", &JacobiConfig::team}, {"matrices", &JacobiConfig::matrices}});
  }

  static bool serves(const Problem& p, const DeviceInfo& device) {
    return p.m == p.n && p.n > 0 && p.n <= (device.is_cpu ? 16 : 128);
  }

  static std::vector<JacobiConfig> space(const Problem& p, const Target& target) {
    if (target.device.is_cpu) return {{1, 1}};
    const Index pairs = capacity(p, target.device) / 2;
    std::vector<JacobiConfig> configs;
    for (int team = 1; team <= 512 && team < 2 * pairs * pairs; team *= 2) {
      if (32 * team < pairs * pairs) continue;
      for (int threads = std::max(team, 32); threads <= std::max(team, 128); threads *= 2) {
        configs.push_back({team, threads / team});
        if (p.batch < kSmallestBatch) break;
      }
    }
    return configs;
  }

  bool fits(const Problem& p, const Target& target) const {
    return team >= 1 && team <= 512 && matrices >= 1 && matrices <= 512 &&
           fits_block(target.device, team * matrices, 0) &&
           shared_bytes(p, target.device) <= target.device.shared_bytes;
  }

  double estimate(const Problem& p, const Target& target) const {
    const DeviceInfo& device = target.device;
    const auto pairs = static_cast<double>(ceil_div(p.n, 2));
    const double rounds = (2 * pairs - 1) * (std::log2(pairs) + (is_double(p.type) ? 5 : 4));
    // One thread's instructions in a round: for the rotations, and for its 2 x 2 blocks.
    const double instructions = (is_complex(p.type) ? 2.5 : 1) * (is_double(p.type) ? 1.6 : 1) *
                                (std::ceil(pairs / team) * (kOp == Op::syev ? 80 : 130) +
                                 std::ceil(pairs * pairs / team) * (25 + 20 * squares(p)));
    const double blocks = std::ceil(1.0 * ceil_div(p.batch, matrices) / device.compute_units);
    if (device.is_cpu) return launch_us(device) + blocks * rounds * instructions / (device.clock_ghz * 4e3);
    const double resident = std::clamp<double>(1.0 * device.unit_shared_bytes / shared_bytes(p, device), 1,
                                               std::min(32, 2048 / (team * matrices)));
    const double issue_cycles = blocks * ceil_div(Index{team} * matrices, 32) * instructions / 1.35;
    const double chain_cycles = std::ceil(blocks / std::floor(resident)) * (100 + 5 * instructions);
    return small_batch_us(p, device, 0) +
           rounds * overlapped_us(issue_cycles, chain_cycles) / (device.clock_ghz * 1e3);
  }

  Plan plan(const Problem& p, const Target& target) const {
    constexpr bool kHermitian = kOp == Op::syev;
    const bool has_vectors = p.vectors != Vectors::none;
    const auto vectors = [&](Slot slot) {
      return matrix_argument(p, kHermitian || !has_vectors ? Slot::a : slot);
    };
    Launch launch{.kernel = {"portable/spectral/jacobi.cl", "jacobi"},
                  .blocks = ceil_div(p.batch, matrices),
                  .threads = team * matrices,
                  .arguments = KernelArguments<void(JACOBI_PARAMETERS)>::of(
                      matrix_argument(p, Slot::a), matrix_argument(p, Slot::x), vectors(Slot::b),
                      vectors(Slot::d), matrix_argument(p, Slot::info), p.n, p.batch,
                      kHermitian ? p.uplo == Uplo::upper : p.trans_b == Trans::n),
                  .shared_bytes = shared_bytes(p, target.device)};
    launch.kernel.define("IN_TYPE", p.type)
        .define("HERMITIAN", kHermitian)
        .define("VECTORS", has_vectors)
        .define("TEAM", team)
        .define("THREADS", launch.threads)
        .define("EVEN", capacity(p, target.device));
    if (has_fixed_order(p, target.device)) launch.kernel.define("ORDER", p.n);
    return {{launch}};
  }

 private:
  static bool has_fixed_order(const Problem& p, const DeviceInfo& device) {
    return p.batch >= kSmallestBatch && !device.is_cpu;
  }

  /// The largest order that the kernel has room for.
  static Index capacity(const Problem& p, const DeviceInfo& device) {
    return round_up(p.n, has_fixed_order(p, device) ? 2 : 16);
  }

  static Index squares(const Problem& p) {
    if (p.vectors == Vectors::none) return 1;
    return kOp == Op::syev ? 2 : 3;
  }

  Index shared_bytes(const Problem& p, const DeviceInfo& device) const {
    return JACOBI_SHARED_ELEMENTS(capacity(p, device), squares(p), matrices, team * matrices) *
           size_of(p.type);
  }
};

}  // namespace

const Family* syev_jacobi_family() { return FamilyOf<JacobiConfig<Op::syev>>::instance(); }
const Family* gesvd_jacobi_family() { return FamilyOf<JacobiConfig<Op::gesvd>>::instance(); }

}  // namespace tw::spectral
