// GETRS, GETRI and GESV.
#include "ops/lu/families/swap.hpp"
#include "ops/lu/kernels/lu_layout.h"
#include "ops/triangular/families/pair.hpp"
#include "plan/composite.hpp"
#include "plan/parameters.hpp"

namespace tw::lu {
namespace {

TrianglePair factors_for(Trans trans) {
  const TrianglePair::Factor l{Uplo::lower, trans, Diag::unit};
  const TrianglePair::Factor u{Uplo::upper, trans};
  return trans == Trans::n ? TrianglePair{l, u} : TrianglePair{u, l};
}

struct SmallSolveConfig : SmallPairConfig<SmallSolveConfig> {
  static constexpr std::string_view kName = "getrs_small";
  static constexpr Domain kDomain{.operations = {Op::getrs, Op::getri}};
  /// As in LAPACK, an inverse solves X A = I, a row at a time.
  static TrianglePair pair(const Problem& p) { return factors_for(p.op == Op::getri ? Trans::t : p.trans_a); }
};

struct TrsmSolveConfig : Composite<TrsmSolveConfig> {
  static constexpr std::string_view kName = "getrs_trsm";
  static constexpr Domain kDomain{.operations = {Op::getrs}};

  double estimate(const Problem& p, const Target& target) const {
    return Composite::estimate(p, target) + interchanges(p).estimate(p, target.device);
  }

  Plan plan(const Problem& p, const Target& target) const {
    const Swap swap = interchanges(p);
    Plan plan;
    if (!swap.undoes) swap.add_to(plan, p, target.device);
    plan.add_child(p, solve_child(p, factors_for(p.trans_a).forward));
    plan.add_child(p, solve_child(p, factors_for(p.trans_a).backward));
    if (swap.undoes) swap.add_to(plan, p, target.device);
    return plan;
  }

 private:
  static Swap interchanges(const Problem& p) {
    return {.slot = Slot::b, .count = p.m, .end = p.n, .undoes = p.trans_a != Trans::n};
  }
};

/// B = I inverse(U) inverse(L) P.
struct TrsmInverseConfig {
  /// The solve with U is cut into so many bands of rows, each of which starts at its own diagonal.
  int bands = 1;

  static constexpr std::string_view kName = "getri_trsm";
  static constexpr Domain kDomain{.operations = {Op::getri}};
  static constexpr auto parameters() {
    return std::array{Parameter<TrsmInverseConfig>{"bands", &TrsmInverseConfig::bands}};
  }

  static std::vector<TrsmInverseConfig> space(const Problem& p, const Target& /*target*/) {
    if (p.n <= 128) return {{1}};
    return {{1}, {2}, {4}};
  }
  bool fits(const Problem& /*p*/, const Target& /*target*/) const { return bands >= 1 && bands <= 16; }

  double estimate(const Problem& p, const Target& target) const {
    return launch_us(target.device) + memory_us(target.device, bytes_of(p) / 2) +
           estimate_children(plan(p, target), target) + interchanges(p).estimate(p, target.device);
  }

  Plan plan(const Problem& p, const Target& target) const {
    Plan plan;
    plan.steps.emplace_back(start(p, target.device));
    const Index band = round_up(ceil_div(p.n, bands), 64);
    for (Index first = 0; first < p.n; first += band) {
      Child child = right_solve(p, {Uplo::upper});
      child.problem.m = std::min(band, p.n - first);
      child.problem.n = p.n - first;
      child.a = view_at(p, Slot::a, first, first);
      child.b = view_at(p, Slot::b, first, first);
      plan.add_child(p, child);
    }
    plan.add_child(p, right_solve(p, {Uplo::lower, Trans::n, Diag::unit}));
    interchanges(p).add_to(plan, p, target.device);
    return plan;
  }

 private:
  static Swap interchanges(const Problem& p) {
    return {.slot = Slot::b, .count = p.n, .end = p.n, .undoes = true, .swaps_columns = true};
  }

  static Child right_solve(const Problem& p, const TrianglePair::Factor& factor) {
    Child child = solve_child(p, factor);
    child.problem.side = Side::right;
    return child;
  }

  static Launch start(const Problem& p, const DeviceInfo& device) {
    const int threads = device.is_cpu ? 1 : std::min(device.max_block_threads, 64);
    KernelSource kernel{"portable/getri_start.cl", "getri_start"};
    kernel.define("IN_TYPE", p.type).define("THREADS", threads);
    return {
        kernel, std::max<Index>(p.n, 1) * p.batch, threads,
        KernelArguments<void(GETRI_START_PARAMETERS)>::of(
            matrix_argument(p, Slot::a), matrix_argument(p, Slot::b), matrix_argument(p, Slot::info), p.n)};
  }
};

struct GesvConfig : DriverConfig<GesvConfig> {
  static constexpr std::string_view kName = "gesv";
  static constexpr Domain kDomain{.operations = {Op::gesv}};
};

}  // namespace

const Family* small_solve_family() { return FamilyOf<SmallSolveConfig>::instance(); }
const Family* trsm_solve_family() { return FamilyOf<TrsmSolveConfig>::instance(); }
const Family* trsm_inverse_family() { return FamilyOf<TrsmInverseConfig>::instance(); }
const Family* driver_family() { return FamilyOf<GesvConfig>::instance(); }

}  // namespace tw::lu
