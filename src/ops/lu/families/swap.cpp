#include "ops/lu/families/swap.hpp"

#include <algorithm>

#include "ops/lu/kernels/lu_layout.h"
#include "plan/parameters.hpp"
#include "plan/roofline.hpp"

namespace tw::lu {
namespace {

/// Pivots at a time. Working out a chunk's moves takes the square of this.
constexpr Index kSwapChunk = 128;

}  // namespace

void Swap::add_to(Plan& plan, const Problem& p, const DeviceInfo& device) const {
  if (columns() == 0 || count == 0) return;
  // Both kinds fit the 32 KiB of local memory that every OpenCL device has.
  const Index row_bytes = solves ? 128 : 64;
  const Index group = std::min<Index>(row_bytes / size_of(p.type), 16);
  const int threads = device.is_cpu ? 1 : std::min(device.max_block_threads, solves ? 128 : 256);
  KernelSource kernel{"portable/lu_swap.cl", "lu_swap"};
  kernel.define("IN_TYPE", p.type).define("WIDE_PIVOTS", p.wide_pivots).define("THREADS", threads);
  kernel.define("CHUNK", solves ? kMostSolvedRows : kSwapChunk).define("COLUMNS", group);
  kernel.define("SOLVES", solves).define("BY_ROWS", swaps_columns);
  plan.steps.emplace_back(Launch{kernel, groups_of(group) * p.batch, threads, arguments(p)});
}

std::vector<Argument> Swap::arguments(const Problem& p) const {
  return KernelArguments<void(LU_SWAP_PARAMETERS)>::of(
      matrix_argument(p, Slot::a, first, first), matrix_argument(p, slot, 0, begin),
      matrix_argument(p, Slot::pivots), first, count, p.m, left(), skips_panel ? count : 0,
      columns() - left(), undoes);
}

double Swap::estimate(const Problem& p, const DeviceInfo& device) const {
  if (columns() == 0) return 0;
  // A row from elsewhere costs a whole sector of memory for each element.
  const double bytes = 2.0 * count * columns() * p.batch * (size_of(p.type) + 48);
  const double chain_us = device.is_cpu ? 0 : 3.0 * ceil_div(count, kSwapChunk);
  return launch_us(device) + overlapped_us(chain_us, memory_us(device, bytes));
}

}  // namespace tw::lu
