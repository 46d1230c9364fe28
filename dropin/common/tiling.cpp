#include "common/tiling.hpp"

#include <algorithm>
#include <charconv>
#include <thread>
#include <utility>

#include "problem/error.hpp"
#include "problem/operation.hpp"
#include "problem/text.hpp"

namespace tw::dropin {
namespace {

Trans adjoint_for(Op op) { return op == Op::hemm || op == Op::herk || op == Op::her2k ? Trans::c : Trans::t; }

/// Makes each piece's problem agree with its beta, which is known once the tile is complete.
Tile tile_of(Block output, std::vector<Piece> pieces) {
  for (Piece& piece : pieces) {
    piece.problem.reads_c = piece.beta != 0.0;
    piece.problem = normalized(piece.problem);
  }
  return {output, std::move(pieces)};
}

}  // namespace

Problem densely_laid_out(Problem problem) {
  problem.a = problem.b = problem.c = problem.d = {};
  return normalized(problem);
}

Index staging_memory(const DeviceInfo& device) {
  const std::optional<std::string> text = environment("TILEWRIGHT_BLAS_MEMORY_MB");
  if (!text) return device.memory_bytes / (device.is_cpu ? 4 : 2);
  std::uint32_t mebibytes = 0;
  const char* const end = text->data() + text->size();
  require(std::from_chars(text->data(), end, mebibytes).ptr == end && mebibytes > 0,
          "TILEWRIGHT_BLAS_MEMORY_MB is '{}', but must be a positive whole number", *text);
  return mebibytes * kMiB;
}

Staging staging_for(const Problem& problem, const DeviceInfo& device, Index memory) {
  // One thread cannot copy as fast as a GPU's link, so a GPU gets many lanes, and tiles enough for them.
  constexpr Index kMostGpuLanes = 16;
  constexpr Index kSmallestGpuEdge = 512;
  constexpr Index kLeastLanes = 2;
  constexpr Index kTilesPerLane = 3;
  const Index largest_tile = std::min({(device.is_cpu ? 128 : 32) * kMiB, device.max_allocation_bytes,
                                       memory / 2 / kTilesPerLane / kLeastLanes});
  const auto tile_bytes = [&](Index edge) { return edge * edge * size_of(problem.type); };
  const auto strips = [&](Index edge) { return Tiling(problem, 1, 0, edge).strip_count(); };

  Index edge = 4096;
  while (edge > 1 && tile_bytes(edge) > largest_tile) edge /= 2;
  // The edge also cuts K, so it must not follow the n of a batch-invariant product.
  while (!device.is_cpu && !problem.batch_invariant && edge > kSmallestGpuEdge &&
         strips(edge) < kMostGpuLanes)
    edge /= 2;
  static const Index cores = std::thread::hardware_concurrency();
  const Index wanted = device.is_cpu ? kLeastLanes : std::clamp(cores, kLeastLanes, kMostGpuLanes);
  const Index lanes = std::min({wanted, strips(edge), memory / 2 / kTilesPerLane / tile_bytes(edge)});
  return {edge, static_cast<int>(std::max<Index>(lanes, 1)), memory};
}

Tiling::Tiling(const Problem& problem, std::complex<double> alpha, std::complex<double> beta, Index edge)
    : problem_(problem),
      alpha_(alpha),
      beta_(beta),
      edge_(edge),
      rows_(ceil_div(problem.m, edge)),
      columns_(ceil_div(problem.n, edge)) {}

Index Tiling::strip_count() const {
  if (is_empty(problem_) || operation_of(problem_.op).has(Slot::c)) return rows_ * columns_;
  return problem_.side == Side::left ? columns_ : rows_;
}

std::vector<Tile> Tiling::strip(Index index) const {
  const Operation& operation = operation_of(problem_.op);
  if (!operation.has(Slot::c)) return triangular_strip(index);
  // Along diagonals, so that strips under way together need different inputs, and upload them side by side.
  const Index i = index % rows_;
  const Index j = (index / rows_ + i) % columns_;
  if (operation.has(Field::k) && operation.has(Field::uplo) && (problem_.uplo == Uplo::lower ? i < j : i > j))
    return {};
  std::vector<Piece> pieces = operation.has(Field::k) ? product_pieces(i, j) : symmetric_pieces(i, j);
  pieces.front().beta = beta_;
  return {tile_of(block(Slot::c, i, j), std::move(pieces))};
}

Tiling::Factor Tiling::factor(Slot matrix, Trans trans, Index i, Index j) const {
  return {trans == Trans::n ? block(matrix, i, j) : block(matrix, j, i), trans};
}

Piece Tiling::own_piece(Index i, Index j, Index depth, Block a, Block b) const {
  Problem piece = problem_;
  piece.m = length(problem_.m, i);
  piece.n = length(problem_.n, j);
  piece.k = depth;
  return {densely_laid_out(piece), a, b, alpha_, 1};
}

Piece Tiling::gemm_piece(Index i, Index j, Index depth, Factor left, Factor right,
                         std::complex<double> alpha) const {
  const Problem piece{.type = problem_.type,
                      .trans_a = left.trans,
                      .trans_b = right.trans,
                      .m = length(problem_.m, i),
                      .n = length(problem_.n, j),
                      .k = depth,
                      .batch_invariant = problem_.batch_invariant};
  return {normalized(piece), left.block, right.block, alpha, 1};
}

std::vector<Piece> Tiling::product_pieces(Index i, Index j) const {
  const Problem& p = problem_;
  const Trans across = p.trans_a == Trans::n ? adjoint_for(p.op) : Trans::n;
  const Index steps = p.k == 0 || alpha_ == 0.0 ? 1 : ceil_div(p.k, edge_);
  std::vector<Piece> pieces;
  for (Index step = 0; step < steps; ++step) {
    const Index depth = length(p.k, step);
    const auto rows_of = [&](Slot matrix) { return factor(matrix, p.trans_a, i, step); };
    const auto columns_of = [&](Slot matrix) { return factor(matrix, across, step, j); };
    if (p.op == Op::gemm) {
      const Factor right = factor(p.gram ? Slot::a : Slot::b, p.trans_b, step, j);
      Problem& piece = pieces.emplace_back(gemm_piece(i, j, depth, rows_of(Slot::a), right, alpha_)).problem;
      piece.gram = p.gram && i == j;
    } else if (i == j) {
      pieces.push_back(own_piece(i, j, depth, rows_of(Slot::a).block, rows_of(Slot::b).block));
    } else if (!operation_of(p.op).has(Slot::b)) {
      pieces.push_back(gemm_piece(i, j, depth, rows_of(Slot::a), columns_of(Slot::a), alpha_));
    } else {
      pieces.push_back(gemm_piece(i, j, depth, rows_of(Slot::a), columns_of(Slot::b), alpha_));
      pieces.push_back(gemm_piece(i, j, depth, rows_of(Slot::b), columns_of(Slot::a),
                                  p.op == Op::her2k ? std::conj(alpha_) : alpha_));
    }
  }
  return pieces;
}

std::vector<Piece> Tiling::symmetric_pieces(Index i, Index j) const {
  const bool left = problem_.side == Side::left;
  const auto mirrored = [&](Index row, Index column) {
    const bool is_stored = (problem_.uplo == Uplo::lower) == (row > column);
    return factor(Slot::a, is_stored ? Trans::n : adjoint_for(problem_.op), row, column);
  };
  std::vector<Piece> pieces;
  for (Index step = 0; step < (left ? rows_ : columns_); ++step) {
    const Index depth = length(left ? problem_.m : problem_.n, step);
    if (step == (left ? i : j)) {
      pieces.push_back(own_piece(i, j, 0, block(Slot::a, step, step), block(Slot::b, i, j)));
    } else if (left) {
      pieces.push_back(
          gemm_piece(i, j, depth, mirrored(i, step), factor(Slot::b, Trans::n, step, j), alpha_));
    } else {
      pieces.push_back(
          gemm_piece(i, j, depth, factor(Slot::b, Trans::n, i, step), mirrored(step, j), alpha_));
    }
  }
  return pieces;
}

std::vector<Tile> Tiling::triangular_strip(Index index) const {
  const Problem& p = problem_;
  const bool left = p.side == Side::left;
  const bool solves = p.op == Op::trsm;
  const Index count = left ? rows_ : columns_;
  const bool forward = left == ((p.uplo == Uplo::lower) == (p.trans_a == Trans::n));
  const auto in_order = [&](Index turn) { return forward ? turn : count - 1 - turn; };

  // Each tile needs those before it in that order: for TRSM their results, and for TRMM their old values.
  std::vector<Tile> tiles;
  for (Index turn = 0; turn < count; ++turn) {
    const Index own = in_order(turn);
    const Index i = left ? own : index;
    const Index j = left ? index : own;
    std::vector<Piece> pieces;
    for (Index earlier = 0; earlier < turn && alpha_ != 0.0; ++earlier) {
      const Index step = in_order(earlier);
      const Factor first = factor(left ? Slot::a : Slot::b, left ? p.trans_a : Trans::n, i, step);
      const Factor second = factor(left ? Slot::b : Slot::a, left ? Trans::n : p.trans_a, step, j);
      pieces.push_back(gemm_piece(i, j, length(left ? p.m : p.n, step), first, second, solves ? -1 : alpha_));
    }
    Piece diagonal = own_piece(i, j, 0, block(Slot::a, own, own), {});
    if (solves && !pieces.empty()) pieces.front().beta = std::exchange(diagonal.alpha, 1);
    pieces.insert(solves ? pieces.end() : pieces.begin(), diagonal);
    tiles.push_back(tile_of(block(Slot::b, i, j), std::move(pieces)));
  }
  if (!solves) std::ranges::reverse(tiles);
  return tiles;
}

std::unordered_map<Problem, Index, ProblemHash> device_problems(const Problem& problem,
                                                                const DeviceInfo& device) {
  const Tiling tiling(problem, 1, problem.reads_c ? 1 : 0,
                      staging_for(problem, device, staging_memory(device)).edge);
  std::unordered_map<Problem, Index, ProblemHash> counts;
  for (Index strip = 0; strip < tiling.strip_count(); ++strip) {
    for (const Tile& tile : tiling.strip(strip)) {
      for (const Piece& piece : tile.pieces) ++counts[piece.problem];
    }
  }
  return counts;
}

}  // namespace tw::dropin
