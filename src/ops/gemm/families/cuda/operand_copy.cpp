#include "ops/gemm/families/cuda/operand_copy.hpp"

#include <algorithm>
#include <cmath>

#include "ops/gemm/families/product.hpp"
#include "plan/clear.hpp"
#include "plan/roofline.hpp"

namespace tw {
namespace {

constexpr int kCopyThreads = 256;
constexpr int kChunksPerThread = 4;
/// Pieces are whole tiles, which also keeps the views into uncopied operands aligned.
constexpr Index kPieceStep = 128;
constexpr Index kMostPieces = 4096;
/// The copy kernels count chunks in 32 bits.
constexpr Index kLargestCopy = Index{1} << 33;
constexpr Index kExponentsBytes = 8;  // for each operand

}  // namespace

CopiedProduct::CopiedProduct(const Problem& problem, CopyKind a, CopyKind b, Index scratch_limit)
    : problem_(problem), a_(a), b_(b), piece_m_(problem.m), piece_n_(problem.n) {
  const double limit =
      std::min(round_down(scratch_limit, kScratchAlignment) - exponents_bytes(), kLargestCopy);
  Index down = 1;
  Index across = 1;
  for (;;) {
    const double a_bytes = copy_bytes(Slot::a, piece_m_, piece_n_);
    const double b_bytes = copy_bytes(Slot::b, piece_m_, piece_n_);
    if (a_bytes + b_bytes <= limit && problem.k <= kMaxSize / 8) return;
    const bool can_cut_a = a_bytes > 0 && piece_m_ > kPieceStep;
    const bool can_cut_b = b_bytes > 0 && piece_n_ > kPieceStep;
    if ((!can_cut_a && !can_cut_b) || down * across > kMostPieces) break;
    if (can_cut_a && (a_bytes >= b_bytes || !can_cut_b)) {
      piece_m_ = round_up(ceil_div(problem.m, ++down), kPieceStep);
    } else {
      piece_n_ = round_up(ceil_div(problem.n, ++across), kPieceStep);
    }
  }
  piece_m_ = 0;
}

Index CopiedProduct::entries(Slot slot) const {
  return problem_.layout(slot).stride != 0 || problem_.indirect ? problem_.batch : 1;
}

Problem CopiedProduct::piece(Index m, Index n) const {
  Problem piece = problem_;
  piece.m = m;
  piece.n = n;
  piece.gram = false;
  if (a_ == CopyKind::split) {
    piece.type = Type::bf16;
    piece.math = Math::full;
    piece.k = 4 * round_up(problem_.k, 16);
  }
  if (a_ >= CopyKind::along_k) piece.trans_a = Trans::t;
  if (b_ >= CopyKind::along_k) piece.trans_b = Trans::n;
  for (const Slot slot : {Slot::a, Slot::b}) {
    // A B that the multiply splits has no copy, but is described like one.
    if (kind(slot) == CopyKind::none && a_ != CopyKind::split) continue;
    // Columns that start on a cache line cost TMA fewer sectors. Packing pads to one tile at
    // most.
    const Extent extent = extent_of(piece, slot);
    const Index step_bytes = kind(slot) == CopyKind::realign && extent.rows > 256 ? 128 : 64;
    const Index ld = round_up(extent.rows, step_bytes / size_of(piece.type));
    piece.layout(slot) = {ld, entries(slot) > 1 ? ld * extent.columns : 0};
  }
  return piece;
}

double CopiedProduct::copy_bytes(Slot slot, Index m, Index n) const {
  if (kind(slot) == CopyKind::none) return 0;
  const Problem part = piece(m, n);
  const double bytes =
      1.0 * part.layout(slot).ld * extent_of(part, slot).columns * size_of(part.type) * entries(slot);
  return std::ceil(bytes / kScratchAlignment) * kScratchAlignment;
}

Problem CopiedProduct::first_piece() const { return normalized(piece(piece_m_, piece_n_)); }

double CopiedProduct::estimate(const DeviceInfo& device) const {
  const double down = ceil_div(problem_.m, piece_m_);
  const double a_bytes = down * copy_bytes(Slot::a, piece_m_, piece_n_);
  const double b_copies = piece_n_ < problem_.n ? pieces() : 1;
  const double written = a_bytes + b_copies * copy_bytes(Slot::b, piece_m_, piece_n_);
  return pieces() * launch_us(device) + memory_us(device, written * (a_ == CopyKind::split ? 1.5 : 2));
}

void CopiedProduct::add_copies(Plan& plan, const CopiedPiece& piece, bool of_a, bool of_b) const {
  const Child& child = piece.on_copies;
  Launch realign{.kernel = {"cuda/realign.cu", "realign"},
                 .blocks = 0,
                 .threads = kCopyThreads,
                 .arguments = {Index{0}}};
  realign.kernel.define("IN_TYPE", problem_.type)
      .define("THREADS", kCopyThreads)
      .define("CHUNKS", kChunksPerThread);
  for (const auto& [slot, is_wanted] : {std::pair{Slot::a, of_a}, {Slot::b, of_b}}) {
    const Extent extent = extent_of(child.problem, slot);
    const MatrixArgument from{is_wanted ? piece.on_originals.view(slot) : View{slot},
                              problem_.layout(slot).ld, problem_.layout(slot).stride};
    const MatrixArgument to{child.view(slot), child.problem.layout(slot).ld,
                            child.problem.layout(slot).stride};
    const Index chunks = ceil_div(extent.rows * size_of(problem_.type), kMaxAlignment) * extent.columns;
    const Index blocks_each = ceil_div(chunks, kCopyThreads * kChunksPerThread);
    realign.arguments.insert(realign.arguments.end(), {extent.rows, extent.columns, blocks_each, from, to});
    if (is_wanted && kind(slot) == CopyKind::realign) {
      realign.blocks += blocks_each * entries(slot);
      if (slot == Slot::a) realign.arguments.front() = realign.blocks;
    } else if (is_wanted) {
      constexpr int kSide = 64;
      KernelSource kernel{"cuda/pack_along_k.cu", "pack_along_k"};
      kernel.define("IN_TYPE", problem_.type).define("THREADS", kCopyThreads);
      kernel.define("K_CONTIGUOUS", is_k_contiguous(problem_, slot))
          .define("SPLIT_OPERANDS", kind(slot) == CopyKind::split);
      Launch pack{.kernel = kernel,
                  .blocks = ceil_div(problem_.k, kSide) * ceil_div(extent.columns, kSide) * entries(slot),
                  .threads = kCopyThreads,
                  .arguments = {extent.columns, problem_.k, from, to}};
      if (kind(slot) == CopyKind::split) {
        const Index offset = piece.exponents.view.offset + (slot == Slot::b ? kExponentsBytes : 0);
        pack.arguments.emplace_back(MatrixArgument{{Slot::scratch, offset}});
      }
      plan.steps.emplace_back(std::move(pack));
    }
  }
  if (realign.blocks > 0) plan.steps.emplace_back(realign);
}

Plan CopiedProduct::plan(const std::function<void(Plan&, const CopiedPiece&)>& multiply) const {
  const Problem& p = problem_;
  Plan plan;
  const View a_copy = plan.reserve(static_cast<Index>(copy_bytes(Slot::a, piece_m_, piece_n_)));
  const View b_copy = plan.reserve(static_cast<Index>(copy_bytes(Slot::b, piece_m_, piece_n_)));
  const MatrixArgument exponents{plan.reserve(exponents_bytes())};
  if (exponents_bytes() > 0) plan.steps.emplace_back(clearing(exponents, 2 * kExponentsBytes));
  for (Index row = 0; row < p.m; row += piece_m_) {
    for (Index column = 0; column < p.n; column += piece_n_) {
      Child original{
          .problem = p,
          .a = p.trans_a == Trans::n ? view_at(p, Slot::a, row, 0) : view_at(p, Slot::a, 0, row),
          .b = p.trans_b == Trans::n ? view_at(p, Slot::b, 0, column) : view_at(p, Slot::b, column, 0),
          .c = view_at(p, Slot::c, row, column),
          .d = view_at(p, Slot::d, row, column),
          .bias = {Slot::bias, row * size_of(p.out_type)}};
      original.problem.m = std::min(piece_m_, p.m - row);
      original.problem.n = std::min(piece_n_, p.n - column);
      original.problem.gram = false;
      Child copied = original;
      copied.problem = piece(original.problem.m, original.problem.n);
      if (a_ != CopyKind::none) copied.a = a_copy;
      if (b_ != CopyKind::none) copied.b = b_copy;
      const CopiedPiece both{copied, original, exponents};
      add_copies(plan, both, a_ != CopyKind::none && column == 0,
                 b_ != CopyKind::none && (row == 0 || piece_n_ < p.n));
      multiply(plan, both);
    }
  }
  return plan;
}

}  // namespace tw
