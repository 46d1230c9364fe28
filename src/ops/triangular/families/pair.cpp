#include "ops/triangular/families/pair.hpp"

#include "ops/triangular/kernels/triangle_pair_layout.h"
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

bool SmallPairSolve::serves(const Problem& p, const DeviceInfo& device) {
  const Index largest = device.is_cpu ? 6 : 32;  // larger kernels build too slowly on a CPU
  return p.batch >= kSmallestBatch && p.m > 0 && p.m <= largest;
}

std::vector<SmallPairSolve> SmallPairSolve::settings(const Problem& p) {
  const auto columns = static_cast<int>(p.n <= 32 ? p.n : 32);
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
         (!inverts(p) || columns == p.n) && fits_block(target.device, threads, shared_bytes(p)) &&
         blocks(p) <= kMaxSize;
}

double SmallPairSolve::estimate(const Problem& p, const Target& target) const {
  const DeviceInfo& device = target.device;
  const double cycle = cycles_of_multiply_add(device, p.type);
  const double lanes = device.is_cpu ? columns : 1.0 * round_up(matrices * columns, 32) / matrices;
  const double solving = 2.0 * p.m * (p.m + 8) * lanes * ceil_div(p.n, columns);
  const double moving = 12.0 * p.m * (p.m + 2 * p.n);
  // Too few threads on a compute unit leave memory idle.
  const double resident = 1.0 * threads * std::min<Index>(device.unit_shared_bytes / shared_bytes(p), 32);
  const double starved = device.is_cpu ? 1 : std::max(1.0, std::sqrt(1024 / resident));
  return starved * small_batch_us(p, device, (solving + moving) * cycle);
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
                      matrix_argument(p, Slot::pivots), matrix_argument(p, Slot::info), p.n, p.batch)}}};
}

Index SmallPairSolve::blocks(const Problem& p) const {
  return ceil_div(p.batch, matrices) * ceil_div(p.n, columns);
}

Index SmallPairSolve::shared_bytes(const Problem& p) const {
  return matrices * PAIR_SHARED_BYTES(p.m, columns, size_of(p.type));
}

}  // namespace tw
