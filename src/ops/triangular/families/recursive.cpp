#include <algorithm>
#include <bit>

#include "ops/symmetric/operation.hpp"
#include "ops/triangular/families/triangle.hpp"
#include "plan/children.hpp"

namespace tw {
namespace {

/// A stretch of A's rows or columns.
struct Stretch {
  Index first = 0;
  Index size = 0;
};

/// A diagonal block, and the rest of A's rows on either side of it.
struct DiagonalBlock {
  Stretch own;
  Stretch before;
  Stretch after;
};

/// Cuts A into about `parts` diagonal blocks, which start at round numbers so that views stay aligned.
std::vector<DiagonalBlock> diagonal_blocks(Index order, int parts, bool backwards) {
  const auto even = static_cast<std::uint64_t>(ceil_div(order, parts));
  const Index step = round_up(even, std::min<Index>(std::bit_floor(even), 128));
  std::vector<DiagonalBlock> blocks;
  for (Index first = 0; first < order; first += step) {
    const Index end = std::min(first + step, order);
    blocks.push_back({{first, end - first}, {0, first}, {end, order - end}});
    if (backwards) std::swap(blocks.back().before, blocks.back().after);
  }
  if (backwards) std::ranges::reverse(blocks);
  return blocks;
}

/// The rows (right side: columns) of B or C that go with a stretch of A.
View side_view(const Problem& p, Slot slot, Stretch stretch) {
  return p.side == Side::left ? view_at(p, slot, stretch.first, 0) : view_at(p, slot, 0, stretch.first);
}

/// The same operation, on one diagonal block.
Child diagonal_child(const Problem& p, Stretch own) {
  Child child{.problem = p,
              .a = view_at(p, Slot::a, own.first, own.first),
              .b = side_view(p, Slot::b, own),
              .c = side_view(p, Slot::c, own),
              .d = side_view(p, Slot::d, own)};
  (p.side == Side::left && p.op != Op::trtri ? child.problem.m : child.problem.n) = own.size;
  return child;
}

/// A GEMM that adds the `source` stretch of B, times a block off A's diagonal, to the output's `target`
/// stretch.
Child coupling_child(const Problem& p, Trans trans, Stretch target, Stretch source,
                     const ScalarArgument& alpha, const ScalarArgument& beta) {
  const bool left = p.side == Side::left;
  const bool by_rows = (trans != Trans::n) == left;
  const Slot output = output_of(p);
  Child child{.problem = {.type = p.type,
                          .m = p.m,
                          .n = p.n,
                          .k = source.size,
                          .batch = p.batch,
                          .a = p.a,
                          .b = p.b,
                          .c = p.layout(output)},
              .a = by_rows ? view_at(p, Slot::a, source.first, target.first)
                           : view_at(p, Slot::a, target.first, source.first),
              .b = side_view(p, Slot::b, source),
              .c = side_view(p, output, target),
              .d = side_view(p, output, target),
              .alpha = alpha,
              .beta = beta};
  Problem& gemm = child.problem;
  (left ? gemm.m : gemm.n) = target.size;
  (left ? gemm.trans_a : gemm.trans_b) = trans;
  if (!left) {
    std::swap(child.a, child.b);
    std::swap(gemm.a, gemm.b);
  }
  return child;
}

/// TRMM or TRSM of the block of A at `rows` and `columns`, by the diagonal block on one side of it.
Child inversion_child(const Problem& p, Op op, Side side, Stretch rows, Stretch columns, double alpha) {
  const Index diagonal = side == Side::left ? rows.first : columns.first;
  return {.problem = {.op = op,
                      .type = p.type,
                      .side = side,
                      .uplo = p.uplo,
                      .diag = p.diag,
                      .m = rows.size,
                      .n = columns.size,
                      .batch = p.batch,
                      .a = p.a,
                      .b = p.a},
          .a = view_at(p, Slot::a, diagonal, diagonal),
          .b = view_at(p, Slot::a, rows.first, columns.first),
          .alpha = constant_argument(p, alpha)};
}

/// Cuts a structured A into diagonal blocks, which are smaller problems of the same kind, and GEMMs between
/// them. It takes no scratch.
struct RecursiveConfig {
  int parts = 2;

  static constexpr std::string_view kName = "recursive";
  static constexpr Domain kDomain{.operations = kTriangularOperations | symmetric::kProducts};
  static constexpr auto parameters() {
    return std::array{Parameter<RecursiveConfig>{"parts", &RecursiveConfig::parts}};
  }

  static bool serves(const Problem& p, const DeviceInfo& /*device*/) { return order(p) > 16; }
  static std::vector<RecursiveConfig> space(const Problem& p, const Target& /*target*/) {
    if (order(p) < 512) return {{2}};
    return {{2}, {4}};
  }
  bool fits(const Problem& /*p*/, const Target& /*target*/) const { return parts >= 2 && parts <= 16; }
  double estimate(const Problem& p, const Target& target) const {
    return estimate_children(plan(p, target), target);
  }

  Plan plan(const Problem& p, const Target& /*target*/) const {
    if (p.op == Op::trsm) return solve(p);
    if (p.op == Op::trmm) return multiply(p);
    return p.op == Op::trtri ? invert(p) : multiply_symmetric(p);
  }

 private:
  static Index order(const Problem& p) { return extent_of(p, Slot::a).rows; }
  std::vector<DiagonalBlock> blocks(const Problem& triangular) const {
    return diagonal_blocks(order(triangular), parts, Triangle(triangular).has(Triangle::kBackwards));
  }

  /// The first block's steps apply alpha to all of B. Later solves must still write zeros if it is 0.
  Plan solve(const Problem& p) const {
    Plan plan;
    ScalarArgument alpha = alpha_argument(p);
    for (const DiagonalBlock& block : blocks(p)) {
      Child diagonal = diagonal_child(p, block.own);
      diagonal.alpha = alpha;
      plan.add_child(p, diagonal);
      plan.add_child(p,
                     coupling_child(p, p.trans_a, block.after, block.own, constant_argument(p, -1), alpha));
      alpha.nonzero = true;
    }
    return plan;
  }

  /// From the last block to the first, so that each reads only what is not yet overwritten.
  Plan multiply(const Problem& p) const {
    Plan plan;
    std::vector<DiagonalBlock> list = blocks(p);
    std::ranges::reverse(list);
    for (const DiagonalBlock& block : list) {
      plan.add_child(p, diagonal_child(p, block.own));
      if (block.before.size == 0) continue;
      plan.add_child(p, coupling_child(p, p.trans_a, block.own, block.before, alpha_argument(p),
                                       constant_argument(p, 1)));
    }
    return plan;
  }

  /// X21 = -inverse(A22) A21 X11, with a solve for the inverse: then A X - I is as small as by substitution.
  Plan invert(const Problem& p) const {
    Plan plan;
    for (const DiagonalBlock& block : blocks(p)) {
      plan.add_child(p, inversion_child(p, Op::trmm, Side::right, block.own, block.before, 1));
      plan.add_child(p, inversion_child(p, Op::trsm, Side::left, block.own, block.before, -1));
      plan.add_child(p, diagonal_child(p, block.own));
    }
    return plan;
  }

  Plan multiply_symmetric(const Problem& p) const {
    const Trans mirrored = symmetric::mirroring(p);
    const bool before_is_stored = (p.uplo == Uplo::lower) == (p.side == Side::left);
    Plan plan;
    for (const DiagonalBlock& block : diagonal_blocks(order(p), parts, !before_is_stored)) {
      const auto add_product = [&](Trans trans, Stretch source) {
        if (source.size == 0) return;
        plan.add_child(
            p, coupling_child(p, trans, block.own, source, alpha_argument(p), constant_argument(p, 1)));
      };
      plan.add_child(p, diagonal_child(p, block.own));
      add_product(Trans::n, block.before);
      add_product(mirrored, block.after);
    }
    return plan;
  }
};

}  // namespace

const Family* recursive_family() { return FamilyOf<RecursiveConfig>::instance(); }

}  // namespace tw
