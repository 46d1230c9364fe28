#include <algorithm>

#include "ops/cholesky/kernels/cholesky_layout.h"
#include "plan/children.hpp"
#include "plan/parameters.hpp"
#include "plan/small_batch.hpp"

namespace tw::cholesky {
namespace {

/// For every device, with no scratch: halves the matrix until a work-group can factor a diagonal block, and
/// leaves the rest to TRSM and GEMMT.
struct BlockedConfig {
  int block = 32;

  static constexpr std::string_view kName = "potrf_blocked";
  static constexpr Domain kDomain{.operations = {Op::potrf}};
  static constexpr auto parameters() {
    return std::array{Parameter<BlockedConfig>{"block", &BlockedConfig::block}};
  }

  static bool serves(const Problem& p, const DeviceInfo& /*device*/) { return p.n <= kLargestBlockedOrder; }

  static std::vector<BlockedConfig> space(const Problem& /*p*/, const Target& /*target*/) {
    return {{32}, {64}, {16}};
  }

  bool fits(const Problem& p, const Target& target) const {
    return block >= 4 && block <= 128 && fits_block(target.device, 1, Index{block} * block * size_of(p.type));
  }

  double estimate(const Problem& p, const Target& target) const {
    const DeviceInfo& device = target.device;
    const double order = std::min<double>(p.n, block);
    const double block_us = device.is_cpu ? order * order * (order + 30) / scalar_rate(device, p.type)
                                          : 2 + 0.007 * order * (order + 50);
    const double waves = ceil_div(p.batch, Index{device.compute_units} * (device.is_cpu ? 1 : 4));
    return std::max<Index>(ceil_div(p.n, block), 1) * (launch_us(device) + waves * block_us) +
           estimate_children(plan(p, target), target);
  }

  Plan plan(const Problem& p, const Target& target) const {
    Plan plan;
    add_steps(plan, p, target.device, 0, p.n);
    return plan;
  }

 private:
  void add_steps(Plan& plan, const Problem& p, const DeviceInfo& device, Index first, Index order) const {
    if (order <= block) {
      plan.steps.emplace_back(diagonal_block(p, device, first, order));
      return;
    }
    const Index done = round_up(order / 2, block);
    const Index rest = order - done;
    const Index second = first + done;
    const bool lower = p.uplo == Uplo::lower;
    const View coupling = lower ? view_at(p, Slot::a, second, first) : view_at(p, Slot::a, first, second);
    const View trailing = view_at(p, Slot::a, second, second);

    add_steps(plan, p, device, first, done);
    plan.add_child(p, {.problem = {.op = Op::trsm,
                                   .type = p.type,
                                   .trans_a = Trans::c,
                                   .side = lower ? Side::right : Side::left,
                                   .uplo = p.uplo,
                                   .m = lower ? rest : done,
                                   .n = lower ? done : rest,
                                   .batch = p.batch,
                                   .a = p.a,
                                   .b = p.a},
                       .a = view_at(p, Slot::a, first, first),
                       .b = coupling,
                       .alpha = constant_argument(p, 1)});
    plan.add_child(p, {.problem = {.op = Op::gemmt,
                                   .type = p.type,
                                   .trans_a = lower ? Trans::n : Trans::c,
                                   .trans_b = lower ? Trans::c : Trans::n,
                                   .uplo = p.uplo,
                                   .m = rest,
                                   .n = rest,
                                   .k = done,
                                   .batch = p.batch,
                                   .a = p.a,
                                   .b = p.a,
                                   .c = p.a},
                       .a = coupling,
                       .b = coupling,
                       .c = trailing,
                       .d = trailing,
                       .alpha = constant_argument(p, -1),
                       .beta = constant_argument(p, 1)});
    add_steps(plan, p, device, second, rest);
  }

  Launch diagonal_block(const Problem& p, const DeviceInfo& device, Index first, Index order) const {
    const int threads =
        device.is_cpu ? 1 : static_cast<int>(round_down(std::min(device.max_block_threads, 256), 16));
    KernelSource kernel{"portable/potrf_block.cl", "potrf_block"};
    kernel.define("IN_TYPE", p.type).define("BLOCK", block).define("THREADS", std::max(threads, 1));
    return {kernel, p.batch, std::max(threads, 1),
            KernelArguments<void(POTRF_BLOCK_PARAMETERS)>::of(
                matrix_argument(p, Slot::a, first, first), matrix_argument(p, Slot::info),
                reports_nan_argument(p), first, order, p.uplo == Uplo::upper)};
  }
};

}  // namespace

const Family* blocked_family() { return FamilyOf<BlockedConfig>::instance(); }

}  // namespace tw::cholesky
