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
  int leaf = 64;   ///< See `add_divide_and_conquer`.

  static constexpr std::string_view kName = kOp == Op::syev ? "syev_tridiagonal" : "gesvd_bidiagonal";
  static constexpr Domain kDomain{.operations = {kOp}};
  static constexpr auto parameters() {
    using C = ReductionConfig;
    return std::to_array<Parameter<C>>(
        {{"threads", &C::threads}, {"spread", &C::spread}, {"leaf", &C::leaf}});
  }

  static bool serves(const Problem& p, const DeviceInfo& /*device*/) {
    // A thread adds its share of a column in one running sum, so long columns are left to QR.
    const Index order = std::min(p.m, p.n);
    return order <= kLargestReducedOrder && (order == 0 || std::max(p.m, p.n) <= 256 + 8 * order);
  }

  static std::vector<ReductionConfig> space(const Problem& p, const Target& target) {
    const DeviceInfo& device = target.device;
    std::vector<ReductionConfig> configs;
    for (const int threads : device.is_cpu ? std::vector{1} : std::vector{256, 512, 128, 32}) {
      for (const int leaf : device.is_cpu ? std::vector{32} : std::vector{64, 32}) {
        const ReductionConfig whole{threads, 0, leaf};
        configs.push_back(whole);
        if (p.batch < device.compute_units && whole.is_worth_spreading(p.m, p.n))
          configs.push_back({threads, 1, leaf});
        if (p.vectors == Vectors::none) break;
      }
    }
    return configs;
  }

  bool fits(const Problem& p, const Target& target) const {
    return fits_block(target.device, threads, Index{threads} * size_of(p.type)) &&
           std::has_single_bit(unsigned(threads)) && leaf >= 4 && leaf % 4 == 0 &&
           operation_of(kOp).workspace(p) <= kLargestWorkspace &&
           outline(p, target).scratch_bytes <= target.scratch_limit;
  }

  double estimate(const Problem& p, const Target& target) const {
    const DeviceInfo& device = target.device;
    if (std::min(p.m, p.n) == 0) return launch_us(device);
    return Frame::estimate(p, device) + reduction_us(p, device) + band_us(p, device, leaf) +
           estimate_children(outline(p, target), target);
  }

  Plan plan(const Problem& p, const Target& target) const {
    Frame frame(p, target.device, threads);
    const Index order = frame.order();
    if (order == 0) {
      frame.finish_values({}, false);
      return std::move(frame).plan();
    }
    const Matrices right = kOp == Op::syev ? frame.work() : frame.reserve(p.type, order, order);
    const Matrices lines = frame.reserve(p.type, frame.rows(), LINE_COUNT);
    const Matrices band = frame.reserve(real_of(p.type), 2 * order, 1);
    add_reduction(frame, target.device, right, lines, band);
    if (p.vectors == Vectors::none) {
      frame.finish_values(add_bisection(frame, band, light_threads(threads)), false);
      return std::move(frame).plan();
    }

    constexpr int kHow = PLACE_REAL | PLACE_ORDERED;
    const BandSolution solution = add_divide_and_conquer(frame, band, light_threads(threads), leaf);
    frame.finish_values(solution.values, false);
    const Index skipped = kOp == Op::syev ? 1 : 0;
    frame.finish_vectors(Frame::Side::left, {solution.left, kHow},
                         {frame.work(), lines.at(0, LINE_LEFT_TAU), order - skipped, skipped});
    if (kOp == Op::gesvd) {
      frame.finish_vectors(Frame::Side::right, {solution.right, kHow},
                           {right, lines.at(0, LINE_RIGHT_TAU), order - 1, 1});
    }
    return std::move(frame).plan();
  }

 private:
  static constexpr Index kStepsPerColumn = kOp == Op::syev ? 1 : 2;

  /// The plan's scratch and children, without its thousands of launches.
  Plan outline(const Problem& p, const Target& target) const {
    return ReductionConfig{threads, 0, leaf}.plan(p, target);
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

  void add_reduction(Frame& frame, const DeviceInfo& device, const Matrices& right, const Matrices& lines,
                     const Matrices& band) const {
    const Problem& p = frame.problem();
    KernelSource kernel = frame.kernel("reduce", "reduce", p.type, threads);
    kernel.define("IS_CPU", device.is_cpu && threads == 1);
    const auto add = [&](Index first, Index end, Index phases, Index teams) {
      frame.add({kernel, p.batch * teams, threads,
                 KernelArguments<void(REDUCE_PARAMETERS)>::of(frame.work().argument(), right.argument(),
                                                              lines.argument(), band.argument(), frame.rows(),
                                                              frame.order(), first, end, phases, teams)});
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
        device.is_cpu ? 0.002 * (is_complex(p.type) ? 2 : 1) : (is_complex(p.type) ? 0.1 : 0.05) / threads;
    const double step_us = device.is_cpu ? 0 : 1.5 + std::max(p.m, p.n) * 0.4 / threads;
    const auto time_of = [&](double elements, Index columns, Index teams) {
      const double blocks = 1.0 * device.compute_units * (device.is_cpu ? 1 : std::min(1024 / threads, 16));
      const double waves = std::max(1.0 * p.batch * teams / blocks, 1.0);
      return overlapped_us(waves * (elements * element_us / teams + step_us * kStepsPerColumn * columns),
                           memory_us(device, 2 * elements * size_of(p.type) * p.batch));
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
