#pragma once

#include "ops/lu/families/swap.hpp"

namespace tw::lu {

/// LAPACK's blocked LU, on two levels and with no scratch. Each panel updates the rest of its outer block of
/// columns. Then the whole block updates the rest of the matrix, with one TRSM and one deep GEMM.
/// A family says how a panel is factored, and may replace the steps that follow it.
class RightLooking {
 public:
  /// With an `outer` of 0 there is one block.
  RightLooking(const Problem& problem, const Target& target, Index outer)
      : p_(problem), target_(target), outer_(outer) {}
  virtual ~RightLooking() = default;

  Plan plan() &&;
  double estimate() &&;

 protected:
  /// Adds the launch for the panel at A(first, first), of at most `most` columns. Returns its width.
  virtual Index add_panel(Index first, Index most);
  /// The interchanges of one panel, with the solve for its rows of U.
  virtual void add_solve(const Swap& swap) { add_swap(swap); }
  /// Updates the rows under `depth` columns at `first`, from there to column `end`.
  virtual void add_update(Index first, Index depth, Index end) { add_gemm(first, depth, end); }

  /// `us` is the launch's estimate.
  void add_launch(Launch launch, double us);
  /// With a panel kernel's arguments and common constants.
  Launch panel_launch(std::string file, Index first, Index columns) const;

  const Problem& p_;
  const Target& target_;

 private:
  void add_steps();
  void add_swap(const Swap& swap);
  void add_gemm(Index first, Index depth, Index end);

  Index outer_;
  Plan plan_;
  double launches_us_ = 0;
};

}  // namespace tw::lu
