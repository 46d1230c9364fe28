// SYEV and GESVD through a reduction that keeps the matrix in shared memory, on CUDA.
#include <algorithm>
#include <bit>

#include "ops/spectral/families/band.hpp"
#include "plan/children.hpp"
#include "plan/clear.hpp"
#include "plan/parameters.hpp"
#include "plan/roofline.hpp"

namespace tw::spectral {
namespace {

constexpr int kWarpThreads = 32;
constexpr int kResidentThreads = 512;  ///< Of 128 registers each, on one multiprocessor.
constexpr int kLargestCluster = 8;
constexpr int kVectorBytes = 96;  ///< A thread's share of a vector, of which it holds three.

/// One launch, which starts after `done` columns.
struct Stage {
  Index done = 0;
  Index steps = 0;
  int blocks = 1;
  Index distant = 0;  ///< A team's columns that stay in global memory.
  Index shared_bytes = 0;
};

template <Op kOp>
struct ResidentConfig {
  int team = 32;   ///< The threads of a team.
  int rows = 1;    ///< For each thread.
  int teams = 1;   ///< In a block.
  int blocks = 1;  ///< For a matrix, at first. Later stages may take fewer.
  int leaf = 64;
  int root_lanes = 1;

  static constexpr bool kHermitian = kOp == Op::syev;
  static constexpr std::string_view kName = kHermitian ? "syev_resident" : "gesvd_resident";
  static constexpr Domain kDomain{.operations = {kOp}, .needs = {Capability::cuda_cpp}};
  static constexpr auto parameters() {
    using C = ResidentConfig;
    return std::to_array<Parameter<C>>({{"team", &C::team},
                                        {"rows", &C::rows},
                                        {"teams", &C::teams},
                                        {"blocks", &C::blocks},
                                        {"leaf", &C::leaf},
                                        {"root_lanes", &C::root_lanes}});
  }

  static bool serves(const Problem& p, const DeviceInfo& /*device*/) {
    return std::min(p.m, p.n) > 0 && BandSolver::serves(p);
  }

  static std::vector<ResidentConfig> space(const Problem& p, const Target& target) {
    const Index height = std::max(p.m, p.n);
    const Index order = std::min(p.m, p.n);
    std::vector<ResidentConfig> configs;
    for (int team = kWarpThreads; team <= kResidentThreads; team *= 2) {
      const Index least = ceil_div(height, team);
      const auto power = static_cast<Index>(std::bit_ceil<std::uint64_t>(least));
      const Index rows = least <= power / 4 * 3 ? power / 4 * 3 : power;
      if ((team > kWarpThreads && rows < 4) || rows * size_of(p.type) > kVectorBytes) continue;
      for (int teams = 1; teams * team <= kResidentThreads; teams *= 2) {
        // Many small matrices fill a multiprocessor together, but a larger one must do so alone.
        const double share = 1.0 * height * order * size_of(p.type) / target.device.shared_bytes;
        const double threads = 1.0 * teams * team / kResidentThreads;
        if ((teams > 1 && 16 * teams > order) || threads < std::min(share, 1.0) / 2) continue;
        for (int blocks = 1; blocks <= most_blocks(p, target.device); blocks *= 2) {
          const bool is_last = 2 * blocks > most_blocks(p, target.device);
          if (blocks > 1 + 8 * share || (blocks < share / 4 && !is_last)) continue;
          for (const auto [leaf, root_lanes] : BandSolver::space(p, target.device))
            configs.push_back({team, static_cast<int>(rows), teams, blocks, leaf, root_lanes});
        }
      }
    }
    return configs;
  }

  bool fits(const Problem& p, const Target& target) const {
    const auto is_power = [](int count) { return count <= 1024 && std::has_single_bit(unsigned(count)); };
    if (!is_power(team) || !is_power(teams) || !is_power(blocks) || team < kWarpThreads ||
        team * teams > kResidentThreads || Index{rows} * size_of(p.type) > kVectorBytes ||
        Index{rows} * team < std::max(p.m, p.n) || !solver().fits(p, target.device))
      return false;
    const auto is_too_large = [&](const Stage& stage) {
      return stage.shared_bytes > target.device.shared_bytes;
    };
    return p.batch * blocks <= kMaxSize && std::ranges::none_of(stages(p, target.device), is_too_large) &&
           plan(p, target).scratch_bytes <= target.scratch_limit;
  }

  double estimate(const Problem& p, const Target& target) const {
    const DeviceInfo& device = target.device;
    double us = Frame::estimate(p, device) + solver().estimate(p, device);
    for (const Stage& stage : stages(p, device)) us += stage_us(p, device, stage);
    return us + estimate_children(plan(p, target), target);
  }

  Plan plan(const Problem& p, const Target& target) const {
    Frame frame(p, target.device, target.device.max_block_threads);
    const Reduced reduced(frame);
    const std::vector<Stage> all = stages(p, target.device);
    const int most = all.front().blocks;
    const Matrices mail = frame.reserve(p.type, mail_elements(frame.rows(), most), most > 1 ? 1 : 0);
    // Each matrix's counters have a line of the cache to themselves.
    const Index counters = is_cooperative(most, target.device) ? round_up(std::ssize(all), 32) : 0;
    const Matrices arrivals = frame.reserve(Type::i32, counters, counters > 0 ? 1 : 0);
    if (counters > 0)
      frame.add(clearing(arrivals.argument(), arrivals.stride * p.batch * size_of(Type::i32)));

    KernelSource kernel{"cuda/resident/reduce.cu", "reduce_resident"};
    kernel.define("IN_TYPE", p.type).define("HERMITIAN", kHermitian).define("TEAM", team);
    kernel.define("TEAMS", teams).define("ROWS", rows).define("COLUMNS", held_columns(p.type));
    for (Index i = 0; i < std::ssize(all); ++i) {
      const auto [done, steps, count, distant, shared_bytes] = all[i];
      const bool cooperates = is_cooperative(count, target.device);
      frame.add({.kernel = kernel,
                 .blocks = p.batch * count,
                 .threads = team * teams,
                 .arguments = KernelArguments<void(RESIDENT_PARAMETERS)>::of(
                     frame.work().at(done, done).argument(), reduced.right.at(done, done).argument(),
                     reduced.lines.at(done, 0).argument(), reduced.band.at(2 * done, 0).argument(),
                     mail.argument(), arrivals.at(i, 0).argument(), frame.rows() - done, frame.order() - done,
                     steps, count, cooperates, distant),
                 .shared_bytes = shared_bytes,
                 .cluster = cooperates ? 1 : count,
                 .cooperative = cooperates});
    }
    solver().finish(frame, reduced);
    return std::move(frame).plan();
  }

 private:
  BandSolver solver() const { return {leaf, root_lanes}; }

  static bool is_cooperative(int count, const DeviceInfo& device) {
    return count > (device.can(Capability::clusters) ? kLargestCluster : 1);
  }

  /// A cooperative launch has a multiprocessor for every block.
  static int most_blocks(const Problem& p, const DeviceInfo& device) {
    const auto together = static_cast<int>(std::bit_floor<std::uint64_t>(device.compute_units / p.batch));
    return std::max(together, device.can(Capability::clusters) ? kLargestCluster : 1);
  }

  int held_columns(Type type) const {
    constexpr int kHeldBytes = 128;
    return std::clamp<int>(std::bit_floor<unsigned>(kHeldBytes / (rows * size_of(type))), 1,
                           RESIDENT_MOST_SUMS);
  }

  Index mail_elements(Index height, int count) const {
    return RESIDENT_MAIL_ELEMENTS(height, kHermitian ? 0 : count * teams);
  }

  /// A stage takes a sixth of what is left. The next one packs the rest more tightly.
  Stage stage_after(const Problem& p, const DeviceInfo& device, Index done, int count) const {
    const Index height = std::max(p.m, p.n) - done;
    const Index order = std::min(p.m, p.n) - done;
    const Index held = held_columns(p.type);
    const Index slots = round_up(ceil_div(order, Index{count} * teams), held);
    const Index fixed =
        teams * (RESIDENT_PARTIAL_ELEMENTS(team / kWarpThreads) + RESIDENT_FACTOR_ELEMENTS(slots)) +
        (count == 1 ? mail_elements(height, 1) : 0);
    const Index room = device.shared_bytes / size_of(p.type) - fixed;
    const Index near = round_down(std::clamp<Index>(room / (teams * height), 0, slots), held);
    return {done, std::min(order, std::max<Index>(order / 6, 16)), count, slots - near,
            (fixed + near * teams * height) * size_of(p.type)};
  }

  std::vector<Stage> stages(const Problem& p, const DeviceInfo& device) const {
    std::vector<Stage> all = {stage_after(p, device, 0, std::min(blocks, most_blocks(p, device)))};
    for (Index done = 0; (done = all.back().done + all.back().steps) < std::min(p.m, p.n);) {
      Stage& last = all.back();
      Stage next = last;
      next.steps += stage_after(p, device, done, 1).steps;
      double least_us = stage_us(p, device, next) - stage_us(p, device, last);
      for (int count = last.blocks; count > 0; count /= 2) {
        const Stage fresh = stage_after(p, device, done, count);
        const double us = stage_us(p, device, fresh);
        if (us >= least_us || fresh.shared_bytes > device.shared_bytes) continue;
        next = fresh;
        least_us = us;
      }
      if (next.done == last.done) all.pop_back();
      all.push_back(next);
    }
    return all;
  }

  double stage_us(const Problem& p, const DeviceInfo& device, const Stage& stage) const {
    const double words = size_of(p.type) / 4.0;
    const double height = std::max(p.m, p.n) - stage.done;
    const double order = std::min(p.m, p.n) - stage.done;
    const double steps = stage.steps;
    const double all_teams = 1.0 * stage.blocks * teams;
    const double held = held_columns(p.type);
    const double groups = (order - steps / 2) / all_teams / held + 0.5;

    // A warp's instructions in an average step, and the time that they take when it runs alone.
    const double arithmetic = (is_complex(p.type) ? 4 : 1) * (is_double(p.type) ? 1 / device.f64_rate : 1);
    const double element = 5 + (kHermitian ? 3 : 4) * arithmetic;
    const double instructions =
        groups * (held * (rows * element + 12) + 60) + rows * (30 + 5 * arithmetic) + 250;
    const double warps = 1.0 * team * teams / kWarpThreads;
    const double busy_cycles = warps * std::max(instructions / 3, groups * held * rows * 2.2 * words);
    const double meeting_cycles = stage.blocks == 1                      ? 100
                                  : is_cooperative(stage.blocks, device) ? 3600
                                                                         : 2000;
    // The columns in global memory are the first to finish.
    const double distant = stage.distant * all_teams;
    const double distant_steps = std::min(distant, steps);
    const double distant_columns = distant_steps * (distant - distant_steps / 2) / steps;
    const double alone_cycles = std::max(busy_cycles, 2.5 * instructions) + groups * 150 + 600 +
                                (kHermitian ? 1 : 2) * meeting_cycles +
                                distant_columns / all_teams / held * 1200;

    const double at_once = std::floor(std::clamp(1.0 * device.unit_shared_bytes / (stage.shared_bytes + kKiB),
                                                 1.0, kResidentThreads / warps / kWarpThreads));
    // Clusters leave multiprocessors over in each group of them.
    const double units =
        device.compute_units * (stage.blocks > 2 && !is_cooperative(stage.blocks, device) ? 0.91 : 1);
    const double unit_blocks = std::ceil(1.0 * p.batch * stage.blocks / units);
    const double cycles = steps * overlapped_us(std::ceil(unit_blocks / at_once) * alone_cycles,
                                                (unit_blocks - 1) * busy_cycles);
    const double column_bytes = 2 * height * size_of(p.type) * p.batch;
    return 2 * launch_us(device) + memory_us(device, order * column_bytes) +
           cycles / (device.clock_ghz * 1e3) +
           memory_us(device, 0.8 * steps * distant_columns * column_bytes);
  }
};

}  // namespace

const Family* syev_resident_family() { return FamilyOf<ResidentConfig<Op::syev>>::instance(); }
const Family* gesvd_resident_family() { return FamilyOf<ResidentConfig<Op::gesvd>>::instance(); }

}  // namespace tw::spectral
