// SYEV and GESVD through a tridiagonal or bidiagonal matrix, for every size.
#include <algorithm>
#include <bit>

#include "ops/spectral/families/band.hpp"
#include "plan/children.hpp"
#include "plan/parameters.hpp"
#include "plan/small_batch.hpp"

namespace tw::spectral {
namespace {

template <Op kOp>
struct ReductionConfig {
  int threads = 256;
  int spread = 0;  ///< 1: each sweep is a launch on the whole device. 0: one block reduces a matrix.
  int leaf = 64;
  int root_lanes = 1;

  static constexpr std::string_view kName = kOp == Op::syev ? "syev_tridiagonal" : "gesvd_bidiagonal";
  static constexpr Domain kDomain{.operations = {kOp}};
  static constexpr auto parameters() {
    using C = ReductionConfig;
    return std::to_array<Parameter<C>>({{"threads", &C::threads},
                                        {"spread", &C::spread},
                                        {"leaf", &C::leaf},
                                        {"root_lanes", &C::root_lanes}});
  }

  static bool serves(const Problem& p, const DeviceInfo& /*device*/) { return BandSolver::serves(p); }

  static std::vector<ReductionConfig> space(const Problem& p, const Target& target) {
    const DeviceInfo& device = target.device;
    std::vector<ReductionConfig> configs;
    for (const int threads : device.is_cpu ? std::vector{1} : std::vector{256, 512, 128, 32}) {
      for (const auto [leaf, lanes] : BandSolver::space(p, device)) {
        const ReductionConfig whole{threads, 0, leaf, lanes};
        configs.push_back(whole);
        if (p.batch < device.compute_units && whole.is_worth_spreading(p.m, p.n))
          configs.push_back({threads, 1, leaf, lanes});
      }
    }
    return configs;
  }

  bool fits(const Problem& p, const Target& target) const {
    return fits_block(target.device, threads, Index{threads} * size_of(p.type)) &&
           std::has_single_bit(unsigned(threads)) && solver().fits(p, target.device) &&
           outline(p, target).scratch_bytes <= target.scratch_limit;
  }

  double estimate(const Problem& p, const Target& target) const {
    const DeviceInfo& device = target.device;
    if (std::min(p.m, p.n) == 0) return launch_us(device);
    return Frame::estimate(p, device) + reduction_us(p, device) + solver().estimate(p, device) +
           estimate_children(outline(p, target), target);
  }

  Plan plan(const Problem& p, const Target& target) const {
    Frame frame(p, target.device, threads);
    if (frame.order() == 0) {
      frame.finish_values({}, false);
      return std::move(frame).plan();
    }
    const Reduced reduced(frame);
    add_reduction(frame, reduced);
    solver().finish(frame, reduced);
    return std::move(frame).plan();
  }

 private:
  static constexpr Index kStepsPerColumn = kOp == Op::syev ? 1 : 2;

  BandSolver solver() const { return {leaf, root_lanes}; }

  /// The plan's scratch and children, without its thousands of launches.
  Plan outline(const Problem& p, const Target& target) const {
    return ReductionConfig{threads, 0, leaf, root_lanes}.plan(p, target);
  }

  /// One block sweeps a smaller rest in less time than two launches take.
  bool is_worth_spreading(Index rows, Index columns) const {
    return rows * columns > (threads == 1 ? 1 << 16 : Index{64} * threads);
  }

  /// The columns whose steps are spread over the device.
  Index spread_columns(const Problem& p) const {
    Index done = 0;
    while (spread != 0 && done < std::min(p.m, p.n) && is_worth_spreading(p.m - done, p.n - done)) ++done;
    return done;
  }

  Index teams_of(const Problem& p, const DeviceInfo& device) const {
    return ceil_div(Index{device.compute_units} * (device.is_cpu ? 1 : 1024 / threads), p.batch);
  }

  void add_reduction(Frame& frame, const Reduced& reduced) const {
    const Problem& p = frame.problem();
    const DeviceInfo& device = frame.device();
    KernelSource kernel = frame.kernel("reduce", "reduce", p.type, threads);
    kernel.define("IS_CPU", device.is_cpu && threads == 1);
    const auto add = [&](Index first, Index end, Index phases, Index teams) {
      frame.add({kernel, p.batch * teams, threads,
                 KernelArguments<void(REDUCE_PARAMETERS)>::of(
                     frame.work().argument(), reduced.right.argument(), reduced.lines.argument(),
                     reduced.band.argument(), frame.rows(), frame.order(), first, end, phases, teams)});
    };
    const Index spread_steps = spread_columns(p) * kStepsPerColumn;
    for (Index step = 0; step < spread_steps; ++step) {
      add(step, step + 1, REDUCE_REFLECT, 1);
      add(step, step + 1, REDUCE_SWEEP, teams_of(p, device));
    }
    add(spread_steps, frame.order() * kStepsPerColumn, REDUCE_REFLECT | REDUCE_SWEEP, 1);
  }

  /// A sweep reads and writes what is left. One block is bound by the latency of its loads, many by memory.
  double reduction_us(const Problem& p, const DeviceInfo& device) const {
    const auto swept = [&](Index done) {
      const auto order = static_cast<double>(std::min(p.m, p.n) - done);
      return kStepsPerColumn * order * order * (std::max(p.m, p.n) - done - order / 3) / 2;
    };
    const double element_us =
        device.is_cpu ? 0.002 * (is_complex(p.type) ? 2 : 1) : (is_complex(p.type) ? 0.3 : 0.15) / threads;
    const double step_us = device.is_cpu ? 0 : 4 + std::max(p.m, p.n) * 1.0 / threads;
    const auto time_of = [&](double elements, Index columns, Index teams) {
      const double blocks = 1.0 * device.compute_units * (device.is_cpu ? 1 : std::min(1024 / threads, 16));
      const double waves = std::max(1.0 * p.batch * teams / blocks, 1.0);
      return overlapped_us(waves * (elements * element_us / teams + step_us * kStepsPerColumn * columns),
                           memory_us(device, (device.is_cpu ? 2 : 5) * elements * size_of(p.type) * p.batch));
    };
    const Index done = spread_columns(p);
    return (2.0 * kStepsPerColumn * done + 1) * launch_us(device) +
           time_of(swept(0) - swept(done), done, teams_of(p, device)) +
           time_of(swept(done), std::min(p.m, p.n) - done, 1);
  }
};

}  // namespace

const Family* tridiagonal_family() { return FamilyOf<ReductionConfig<Op::syev>>::instance(); }
const Family* bidiagonal_family() { return FamilyOf<ReductionConfig<Op::gesvd>>::instance(); }

}  // namespace tw::spectral
