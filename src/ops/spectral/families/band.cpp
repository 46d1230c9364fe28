#include "ops/spectral/families/band.hpp"

#include <algorithm>
#include <bit>

#include "plan/parameters.hpp"
#include "plan/roofline.hpp"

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

}  // namespace

Matrices add_bisection(Frame& frame, const Matrices& band, int threads) {
  const Index batch = frame.problem().batch;
  const Matrices values = frame.reserve(band.type, frame.order(), 1);
  frame.add({frame.kernel("bisect", "bisect", band.type, threads), ceil_div(frame.order() * batch, threads),
             threads,
             KernelArguments<void(BISECT_PARAMETERS)>::of(band.argument(), values.argument(), frame.order(),
                                                          batch)});
  return values;
}

BandSolution add_divide_and_conquer(Frame& frame, const Matrices& band, int threads, Index leaf) {
  const Tree tree(frame.problem(), leaf);
  const Index sides = frame.is_hermitian() ? 1 : 2;
  const Matrices reals = frame.reserve(band.type, tree.size, DIVIDE_REALS);
  const Matrices indices = frame.reserve(Type::i32, tree.size, DIVIDE_INDICES);
  const Matrices squares = frame.reserve(band.type, tree.size, 3 * sides * tree.size);
  const auto add = [&](Index deepest, Index shallowest, Index phases) {
    frame.add({frame.kernel("divide", "divide", band.type, threads), frame.problem().batch << tree.leaf_depth,
               threads,
               KernelArguments<void(DIVIDE_PARAMETERS)>::of(
                   band.argument(), reals.argument(), indices.argument(), squares.argument(), tree.size,
                   tree.span, tree.leaf_depth, deepest, shallowest, phases)});
  };

  add(tree.depth - 1, tree.leaf_depth, 2 * DIVIDE_MULTIPLY - 1);
  for (Index depth = tree.leaf_depth - 1; depth >= 0; --depth) {
    for (Index phase = DIVIDE_SORT; phase < DIVIDE_MULTIPLY; phase *= 2) add(depth, depth, phase);
    for (Index side = 0; side < sides; ++side) add_products(frame, tree, squares, side, depth);
  }
  return {reals, squares.at(0, DIVIDE_BASIS(sides - 1, 0) * tree.size),
          squares.at(0, DIVIDE_BASIS(DIVIDE_RIGHT, 0) * tree.size)};
}

double band_us(const Problem& p, const DeviceInfo& device, Index leaf) {
  const Tree tree(p, leaf);
  const auto size = static_cast<double>(tree.size);
  const double sides = p.op == Op::syev ? 1 : 2;
  const bool bisects = p.vectors == Vectors::none;
  // One thread's chain of divisions, each of which takes the time of some dozens of multiply-adds.
  const double divisions = bisects
                               ? size * sides * (is_double(p.type) ? 40 : 20)
                               : size * (14 + 4 * sides) + sides * leaf * std::min<double>(size, leaf) / 16;
  const double rate = scalar_rate(device, real_of(p.type)) * device.compute_units;
  // In divide and conquer a small matrix still takes a whole warp, and each merge has work beside its
  // divisions.
  const double lanes = bisects || device.is_cpu ? size : static_cast<double>(round_up(tree.size, 32));
  const double merges = bisects ? 0 : 60.0 * static_cast<double>(tree.depth);
  const double all_us = (divisions + merges) * lanes * p.batch * (device.is_cpu ? 100 : 30) / rate;
  const double chain_us = device.is_cpu ? 0 : divisions * 100 / (device.clock_ghz * 1e3);
  return (1 + (bisects ? 0 : 5.0 * tree.leaf_depth)) * launch_us(device) + overlapped_us(all_us, chain_us);
}

}  // namespace tw::spectral
