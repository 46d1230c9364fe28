#pragma once

#include <functional>

#include "plan/family.hpp"

namespace tw {

/// How a GEMM's operand is rewritten into scratch so that the tensor cores can read it.
enum class CopyKind : std::uint8_t {
  none,
  realign,  ///< The same orientation, with aligned columns.
  along_k,  ///< K contiguous.
  split,    ///< K contiguous, as three bf16 parts.
};

/// One piece of a CopiedProduct.
struct CopiedPiece {
  Child on_copies;
  Child on_originals;
  MatrixArgument exponents;  ///< Of operands that were split, as in `kernels/cuda/split.cuh`.
};

/// A GEMM computed from copies of its operands. Where they would not fit in scratch, D is cut into pieces
/// along m and n, and each piece's share of an operand is copied just before it is needed.
class CopiedProduct {
 public:
  CopiedProduct(const Problem& problem, CopyKind a, CopyKind b, Index scratch_limit);

  /// False where even the smallest pieces are too large.
  bool fits() const { return piece_m_ > 0; }
  Index pieces() const { return ceil_div(problem_.m, piece_m_) * ceil_div(problem_.n, piece_n_); }
  /// The product of the first and largest piece, on the copies. Normalized.
  Problem first_piece() const;
  /// Microseconds for all the copying.
  double estimate(const DeviceInfo& device) const;

  /// `multiply` appends the steps for one piece.
  Plan plan(const std::function<void(Plan&, const CopiedPiece&)>& multiply) const;

 private:
  CopyKind kind(Slot slot) const { return slot == Slot::a ? a_ : b_; }
  Index entries(Slot slot) const;
  Problem piece(Index m, Index n) const;
  double copy_bytes(Slot slot, Index m, Index n) const;
  Index exponents_bytes() const { return a_ == CopyKind::split ? kScratchAlignment : 0; }
  void add_copies(Plan& plan, const CopiedPiece& piece, bool of_a, bool of_b) const;

  const Problem& problem_;
  CopyKind a_;
  CopyKind b_;
  Index piece_m_;
  Index piece_n_;
};

}  // namespace tw
