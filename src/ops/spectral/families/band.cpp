#include "ops/spectral/families/band.hpp"

#include <algorithm>
#include <bit>

#include "plan/parameters.hpp"
#include "plan/roofline.hpp"
#include "problem/operation.hpp"

namespace tw::spectral {
namespace {

struct Tree {
  /// A bidiagonal matrix gets a last column of zeros, so that every node has one column more than rows.
  Tree(const Problem& p, Index leaf) : size(std::min(p.m, p.n) + (p.op == Op::gesvd ? 1 : 0)) {
    while (leaf << leaf_depth < size) ++leaf_depth;
    span = leaf_depth == 0 ? size : round_up(size, Index{4} << leaf_depth);
    depth = static_cast<Index>(std::bit_width(static_cast<std::uint64_t>(span - 1)));
  }

  Index boundary(Index node, Index at) const { return DIVIDE_BOUNDARY(node, at, span, size); }

  Index widest_leaf() const { return span >> leaf_depth; }

  Index size;
  Index span = 0;
  Index leaf_depth = 0;
  Index depth = 0;  ///< That of single columns.
};

/// Each child's vectors, times its rows of the merge's matrix.
void add_products(Frame& frame, const Tree& tree, const Matrices& squares, Index side, Index depth) {
  const auto square = [&](Index index, Index row, Index column) {
    return squares.at(row, index * tree.size + column).view;
  };
  const Problem& p = frame.problem();
  const ScalarArgument one{.type = squares.type, .constant = 1};
  for (Index child = 0; child < Index{2} << depth; ++child) {
    const Index first = tree.boundary(child / 2, depth);
    const Index top = tree.boundary(child, depth + 1);
    const Index rows = tree.boundary(child + 1, depth + 1) - top;
    const View result = square(DIVIDE_BASIS(side, depth), top, first);
    frame.add({.problem = {.type = squares.type,
                           .trans_b = Trans::t,
                           .m = rows,
                           .n = tree.boundary(child / 2 + 1, depth) - first,
                           .k = rows,
                           .batch = p.batch,
                           .a = squares.layout(),
                           .b = squares.layout(),
                           .c = squares.layout()},
               .a = square(DIVIDE_BASIS(side, depth + 1), top, top),
               .b = square(DIVIDE_MIX(side), first, top),
               .c = result,
               .d = result,
               .alpha = one,
               .beta = {.type = squares.type}});
  }
}

Matrices add_bisection(Frame& frame, const Matrices& band) {
  const Index batch = frame.problem().batch;
  const int threads = frame.threads();
  const Matrices values = frame.reserve(band.type, frame.order(), 1);
  frame.add({frame.kernel("bisect", "bisect", band.type, threads), ceil_div(frame.order() * batch, threads),
             threads,
             KernelArguments<void(BISECT_PARAMETERS)>::of(band.argument(), values.argument(), frame.order(),
                                                          batch)});
  return values;
}

struct BandSolution {
  Matrices values;  ///< In no order.
  Matrices left, right;
};

BandSolution add_divide_and_conquer(Frame& frame, const Matrices& band, const BandSolver& solver) {
  const Index batch = frame.problem().batch;
  const Tree tree(frame.problem(), solver.leaf);
  const Index sides = frame.is_hermitian() ? 1 : 2;
  const Matrices reals = frame.reserve(band.type, tree.size, DIVIDE_REALS);
  const Matrices indices = frame.reserve(Type::i32, tree.size, DIVIDE_INDICES);
  const Matrices squares = frame.reserve(band.type, tree.size, 3 * sides * tree.size);
  const int wanted = frame.threads() == 1 ? solver.lanes : solver.lanes > 4 ? 512 : 256;
  const int threads = std::min(wanted, frame.device().max_block_threads);
  const Index at_once = threads / solver.lanes;
  const Index width = ceil_div(tree.widest_leaf(), ceil_div(tree.widest_leaf(), at_once));
  KernelSource kernel = frame.kernel("divide", "divide", band.type, threads);
  kernel.define("LANES", solver.lanes);
  const auto add = [&](Index deepest, Index shallowest, Index phases) {
    frame.add({kernel, ceil_div(batch << tree.leaf_depth, at_once / width), threads,
               KernelArguments<void(DIVIDE_PARAMETERS)>::of(
                   band.argument(), reals.argument(), indices.argument(), squares.argument(), tree.size,
                   tree.span, batch, tree.leaf_depth, width, deepest, shallowest, phases)});
  };

  add(tree.depth - 1, tree.leaf_depth, 2 * DIVIDE_MULTIPLY - 1);
  for (Index depth = tree.leaf_depth - 1; depth >= 0; --depth) {
    for (Index phase = DIVIDE_SORT; phase < DIVIDE_MULTIPLY; phase *= 2) add(depth, depth, phase);
    for (Index side = 0; side < sides; ++side) add_products(frame, tree, squares, side, depth);
  }
  return {reals, squares.at(0, DIVIDE_BASIS(sides - 1, 0) * tree.size),
          squares.at(0, DIVIDE_BASIS(DIVIDE_RIGHT, 0) * tree.size)};
}

}  // namespace

Reduced::Reduced(Frame& frame)
    : right(frame.is_hermitian() ? frame.work()
                                 : frame.reserve(frame.problem().type, frame.order(), frame.order())),
      lines(frame.reserve(frame.problem().type, frame.rows(), LINE_COUNT)),
      band(frame.reserve(real_of(frame.problem().type), 2 * frame.order(), 1)) {}

// A reduction adds a thread's share of a column in one running sum, so long columns are left to QR.
bool BandSolver::serves(const Problem& p) {
  const Index order = std::min(p.m, p.n);
  return order <= kLargestReducedOrder && (order == 0 || std::max(p.m, p.n) <= 256 + 8 * order);
}

std::vector<BandSolver> BandSolver::space(const Problem& p, const DeviceInfo& device) {
  if (device.is_cpu) return {{32}};
  if (p.vectors == Vectors::none) return {{}};
  const Index order = std::min(p.m, p.n);
  const double threads_for_column = 2048.0 * device.compute_units / p.batch / std::max<Index>(order, 1);
  std::vector<BandSolver> solvers;
  for (const int lanes : {1, 4, 16}) {
    if (lanes > 1 &&
        (!device.can(Capability::cuda_cpp) || lanes > 4 * threads_for_column || 2 * lanes > order))
      break;
    solvers.push_back({64, lanes});
    if (order >= 32) solvers.push_back({32, lanes});
  }
  // The last two counts of lanes are enough.
  if (solvers.size() > 4) solvers.erase(solvers.begin(), solvers.end() - 4);
  return solvers;
}

bool BandSolver::fits(const Problem& p, const DeviceInfo& device) const {
  return leaf >= 4 && leaf % 4 == 0 && std::has_single_bit(unsigned(lanes)) &&
         lanes <= (device.can(Capability::cuda_cpp) ? 32 : 1) &&
         operation_of(p.op).workspace(p) <= kLargestWorkspace;
}

double BandSolver::estimate(const Problem& p, const DeviceInfo& device) const {
  const Tree tree(p, leaf);
  const auto size = static_cast<double>(tree.size);
  const double sides = p.op == Op::syev ? 1 : 2;
  const bool bisects = p.vectors == Vectors::none;
  // A column's chain of divisions, each of which takes the time of some dozens of multiply-adds.
  const double widest = tree.widest_leaf();
  const double divisions = bisects ? size * sides * (is_double(p.type) ? 40 : 20)
                                   : size * (14 + 4 * sides) + sides * widest * widest / 16;
  // Every lane does a merge's other work.
  const double merges = bisects ? 0 : 60.0 * tree.depth * lanes;
  const double rate = scalar_rate(device, real_of(p.type)) * device.compute_units;
  const double all_us = (divisions + merges) * size * p.batch * (device.is_cpu ? 100 : 55 * sides) / rate;
  const double chain_cycles =
      device.is_cpu ? 0
                    : (divisions + merges) / lanes * 150 +
                          (bisects ? 0 : 400 * size + 2000 * widest * std::ceil(widest * lanes / 512));
  return (1 + (bisects ? 0 : 5.0 * tree.leaf_depth)) * launch_us(device) +
         overlapped_us(all_us, chain_cycles / (device.clock_ghz * 1e3));
}

void BandSolver::finish(Frame& frame, const Reduced& reduced) const {
  if (frame.problem().vectors == Vectors::none)
    return frame.finish_values(add_bisection(frame, reduced.band), false);
  constexpr int kHow = PLACE_REAL | PLACE_ORDERED;
  const BandSolution solution = add_divide_and_conquer(frame, reduced.band, *this);
  frame.finish_values(solution.values, false);
  const Index skipped = frame.is_hermitian() ? 1 : 0;
  frame.finish_vectors(Frame::Side::left, {solution.left, kHow},
                       {frame.work(), reduced.lines.at(0, LINE_LEFT_TAU), frame.order() - skipped, skipped});
  if (frame.is_hermitian()) return;
  frame.finish_vectors(Frame::Side::right, {solution.right, kHow},
                       {reduced.right, reduced.lines.at(0, LINE_RIGHT_TAU), frame.order() - 1, 1});
}

}  // namespace tw::spectral
