#pragma once

#include <complex>
#include <unordered_map>
#include <vector>

#include "device/info.hpp"
#include "problem/problem.hpp"

// How a call on host memory is cut into calls that fit a device. It is plain data, so that the tuner can
// learn which problems the device will see.
namespace tw::dropin {

/// How a device takes a call.
struct Staging {
  Index edge = 0;    ///< Of a tile.
  int lanes = 1;     ///< Strips under way at once, each with its own thread and stream.
  Index memory = 0;  ///< Bytes of the device to use: half for the lanes, and half to keep inputs in.
};

/// The same problem on packed matrices.
Problem densely_laid_out(Problem problem);

/// TILEWRIGHT_BLAS_MEMORY_MB, else a share of the device's memory.
Index staging_memory(const DeviceInfo& device);
Staging staging_for(const Problem& problem, const DeviceInfo& device, Index memory);

/// Where a block starts in the caller's A, B or C.
struct Block {
  Slot matrix = Slot::a;
  Index row = 0;
  Index column = 0;

  auto operator<=>(const Block&) const = default;
};

/// A classic BLAS call, with dense layouts, whose output is its tile.
struct Piece {
  Problem problem;
  Block a;
  Block b;  ///< Unused where B is the output, or the operation has none.
  std::complex<double> alpha;
  std::complex<double> beta;
};

/// A block of the output, and the pieces that compute it, in order.
struct Tile {
  Block place;
  std::vector<Piece> pieces;
};

/// Strips are independent. Within one, a tile must be back in the caller's memory before the next one starts.
class Tiling {
 public:
  Tiling(const Problem& problem, std::complex<double> alpha, std::complex<double> beta, Index edge);

  Index strip_count() const;
  /// Empty for a place in the unused triangle.
  std::vector<Tile> strip(Index index) const;

 private:
  /// One side of a GEMM.
  struct Factor {
    Block block;
    Trans trans;
  };

  /// Places count in tiles.
  Block block(Slot matrix, Index i, Index j) const { return {matrix, i * edge_, j * edge_}; }
  Index length(Index size, Index i) const { return std::min(edge_, size - i * edge_); }
  /// Block (i, j) of op(matrix).
  Factor factor(Slot matrix, Trans trans, Index i, Index j) const;
  /// The call's own routine on tile (i, j), and a GEMM there.
  Piece own_piece(Index i, Index j, Index depth, Block a, Block b) const;
  Piece gemm_piece(Index i, Index j, Index depth, Factor left, Factor right,
                   std::complex<double> alpha) const;

  std::vector<Piece> product_pieces(Index i, Index j) const;
  std::vector<Piece> symmetric_pieces(Index i, Index j) const;
  std::vector<Tile> triangular_strip(Index index) const;

  Problem problem_;
  std::complex<double> alpha_;
  std::complex<double> beta_;
  Index edge_;
  Index rows_;
  Index columns_;
};

/// The problems that `device` sees of a call on host memory, and how often it sees each.
std::unordered_map<Problem, Index, ProblemHash> device_problems(const Problem& problem,
                                                                const DeviceInfo& device);

}  // namespace tw::dropin
