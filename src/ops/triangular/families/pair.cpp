#include "ops/triangular/families/pair.hpp"

#include "ops/triangular/kernels/triangular_layout.h"
#include "plan/parameters.hpp"

namespace tw {
namespace {

bool inverts(const Problem& p) { return !operation_of(p.op).operand(Slot::b)->is_read(); }

}  // namespace

Child solve_child(const Problem& p, const TrianglePair::Factor& factor) {
  return {.problem = {.op = Op::trsm,
                      .type = p.type,
                      .trans_a = factor.trans,
                      .uplo = factor.uplo,
                      .diag = factor.diag,
                      .m = p.m,
                      .n = p.n,
                      .batch = p.batch,
                      .a = p.a,
                      .b = p.b},
          .alpha = constant_argument(p, 1)};
}

bool SmallPairSolve::serves(const Problem& p, const DeviceInfo& /*device*/) {
  return p.batch >= kSmallestBatch && p.m > 0 && p.m <= 64;
}

std::vector<SmallPairSolve> SmallPairSolve::settings(const Problem& p) {
  const auto columns = static_cast<int>(p.n <= 64 ? p.n : 32);
  std::vector<SmallPairSolve> list;
  for (const int threads : {128, 64, 256, 32}) {
    // Where shared memory runs out first, the further threads only help to load.
    for (const int share : {1, 2, 4, 8, 16, 32}) {
      if (threads / columns / share > 0) list.push_back({threads / columns / share, columns, threads});
    }
  }
  return list;
}

bool SmallPairSolve::fits(const Problem& p, const Target& target) const {
  return matrices >= 1 && columns >= 1 && Index{matrices} * columns <= threads &&
         (!inverts(p) || columns == p.n) && threads <= std::min(target.device.max_block_threads, 256) &&
         shared_bytes(p) <= target.device.shared_bytes && blocks(p) <= kMaxSize;
}

double SmallPairSolve::estimate(const Problem& p, const Target& target) const {
  const DeviceInfo& device = target.device;
  const double cycle = cycles_of_multiply_add(device, p.type);
  const double lanes = device.is_cpu ? columns : 1.0 * round_up(matrices * columns, 32) / matrices;
  const double solving = 2.0 * p.m * (p.m + 8) * lanes * ceil_div(p.n, columns);
  const double moving = 12.0 * p.m * (p.m + 2 * p.n);
  const double busy_us = small_batch_us(p, device, (solving + moving) * cycle);
  if (device.is_cpu) return busy_us;

  // A block loads, solves and stores in turn, so only other blocks hide its waits.
  const Index registers = 56 + 4 * size_of(p.type);
  const Index residents = std::clamp<Index>(
      std::min(device.unit_shared_bytes / (shared_bytes(p) + kKiB), 65536 / (registers * threads)), 1, 32);
  const double loads = 1.0 * matrices * p.m * (p.m + 2 * columns) / threads;
  const double block_cycles = 2500 + 50 * loads + p.m * (p.m + 8.0) * (is_complex(p.type) ? 10 : 3);
  const double waves = 1.0 * blocks(p) / (residents * device.compute_units);
  return smooth_maximum<2>({busy_us, std::max(waves, 1.0) * block_cycles / (device.clock_ghz * 1e3)});
}

Plan SmallPairSolve::plan(const Problem& p, const TrianglePair& pair) const {
  KernelSource kernel{"portable/triangle_pair.cl", "triangle_pair"};
  kernel.define("IN_TYPE", p.type).define("ORDER", p.m).define("COLUMNS", columns);
  kernel.define("MATRICES", matrices).define("THREADS", threads);
  kernel.define("DENSE_A", is_dense_batch(p, Slot::a))
      .define("DENSE_B", is_dense_batch(p, Slot::b) && columns == p.n);
  kernel.define("FORWARD_TRANSPOSED", pair.forward.trans != Trans::n)
      .define("FORWARD_UNIT", pair.forward.diag == Diag::unit);
  kernel.define("BACKWARD_TRANSPOSED", pair.backward.trans != Trans::n)
      .define("BACKWARD_UNIT", pair.backward.diag == Diag::unit);
  kernel.define("CONJUGATE", pair.forward.trans == Trans::c || pair.backward.trans == Trans::c);
  kernel.define("PIVOTED", operation_of(p.op).has(Slot::pivots)).define("WIDE_PIVOTS", p.wide_pivots);
  kernel.define("INVERT", inverts(p));
  return {{Launch{kernel, blocks(p), threads,
                  KernelArguments<void(TRIANGLE_PAIR_PARAMETERS)>::of(
                      matrix_argument(p, Slot::a), matrix_argument(p, Slot::b),
                      matrix_argument(p, Slot::pivots), matrix_argument(p, Slot::info), p.n, p.batch),
                  shared_bytes(p)}}};
}

Index SmallPairSolve::blocks(const Problem& p) const {
  return ceil_div(p.batch, matrices) * ceil_div(p.n, columns);
}

Index SmallPairSolve::shared_bytes(const Problem& p) const {
  return round_up(matrices * PAIR_SHARED_BYTES(p.m, columns, size_of(p.type)), 16);
}

}  // namespace tw
