#include "ops/lu/families/right_looking.hpp"

#include <algorithm>
#include <bit>

#include "ops/lu/kernels/lu_layout.h"
#include "plan/children.hpp"
#include "plan/parameters.hpp"
#include "plan/roofline.hpp"

namespace tw::lu {

Plan RightLooking::plan() && {
  add_steps();
  return std::move(plan_);
}

double RightLooking::estimate() && {
  add_steps();
  return launches_us_ + estimate_children(plan_, target_);
}

void RightLooking::add_steps() {
  const Index steps = std::min(p_.m, p_.n);
  if (steps == 0) add_panel(0, 0);  // for `info`
  const Index outer = outer_ > 0 ? outer_ : steps;
  for (Index begin = 0; begin < steps; begin += outer) {
    const Index done = std::min(begin + outer, steps);
    const Index end = outer >= steps ? p_.n : done;
    for (Index first = begin, width = 0; first < done; first += width) {
      width = add_panel(first, done - first);
      if (width < end - begin)
        add_solve({.first = first,
                   .count = width,
                   .begin = begin,
                   .end = end,
                   .skips_panel = true,
                   .solves = true});
      if (first + width < std::min(end, p_.m)) add_update(first, width, end);
    }
    if (outer >= steps) break;

    add_swap({.first = begin, .count = done - begin, .end = p_.n, .skips_panel = true});
    plan_.add_child(p_, {.problem = {.op = Op::trsm,
                                     .type = p_.type,
                                     .diag = Diag::unit,
                                     .m = done - begin,
                                     .n = p_.n - done,
                                     .batch = p_.batch,
                                     .a = p_.a,
                                     .b = p_.a},
                         .a = view_at(p_, Slot::a, begin, begin),
                         .b = view_at(p_, Slot::a, begin, done),
                         .alpha = constant_argument(p_, 1)});
    add_gemm(begin, done - begin, p_.n);
  }
}

void RightLooking::add_swap(const Swap& swap) {
  swap.add_to(plan_, p_, target_.device);
  launches_us_ += swap.estimate(p_, target_.device);
}

void RightLooking::add_gemm(Index first, Index depth, Index end) {
  const Index next = first + depth;
  const View trailing = view_at(p_, Slot::a, next, next);
  plan_.add_child(p_, {.problem = {.type = p_.type,
                                   .m = p_.m - next,
                                   .n = end - next,
                                   .k = depth,
                                   .batch = p_.batch,
                                   .a = p_.a,
                                   .b = p_.a,
                                   .c = p_.a},
                       .a = view_at(p_, Slot::a, next, first),
                       .b = view_at(p_, Slot::a, first, next),
                       .c = trailing,
                       .d = trailing,
                       .alpha = constant_argument(p_, -1),
                       .beta = constant_argument(p_, 1)});
}

void RightLooking::add_launch(Launch launch, double us) {
  plan_.steps.emplace_back(std::move(launch));
  launches_us_ += launch_us(target_.device) + us;
}

Launch RightLooking::panel_launch(std::string file, Index first, Index columns) const {
  Launch launch{.kernel = {std::move(file), "getrf_panel"},
                .blocks = p_.batch,
                .arguments = KernelArguments<void(GETRF_PANEL_PARAMETERS)>::of(
                    matrix_argument(p_, Slot::a, first, first), matrix_argument(p_, Slot::pivots),
                    matrix_argument(p_, Slot::info), first, p_.m - first, columns)};
  launch.kernel.define("IN_TYPE", p_.type).define("WIDE_PIVOTS", p_.wide_pivots);
  return launch;
}

// The portable kernel, which takes any height.
Index RightLooking::add_panel(Index first, Index most) {
  const DeviceInfo& device = target_.device;
  const Index rows = p_.m - first;
  const Index width = std::min(most, kMostSolvedRows);
  Launch launch = panel_launch("portable/getrf_panel.cl", first, width);
  launch.threads =
      device.is_cpu ? 1 : static_cast<int>(std::bit_floor(unsigned(std::min(device.max_block_threads, 256))));
  launch.kernel.define("THREADS", launch.threads);

  const double products = rows * width * (width / 2.0 + 4);
  const double panel_us = 8 * products / scalar_rate(device, p_.type) + (device.is_cpu ? 0 : 4.0 * width);
  add_launch(launch, panel_us * ceil_div(p_.batch, Index{device.compute_units} * (device.is_cpu ? 1 : 4)));
  return width;
}

}  // namespace tw::lu
