#pragma once

#include "plan/family.hpp"

namespace tw::lu {

/// The most rows that `Swap::solves` takes.
constexpr Index kMostSolvedRows = 32;

/// A launch of `kernels/portable/lu_swap.cl`: a run of interchanges, applied to columns of one operand.
struct Swap {
  Slot slot = Slot::a;
  Index first = 0;  ///< Of the pivots.
  Index count = 0;
  Index begin = 0;  ///< Of the columns.
  Index end = 0;
  bool skips_panel = false;  ///< The pivots' own columns are left out.
  bool solves = false;       ///< The rows that arrive right of those columns become rows of U.
  bool undoes = false;       ///< From the last interchange to the first.
  bool swaps_columns = false;

  /// Adds nothing where there is no column.
  void add_to(Plan& plan, const Problem& p, const DeviceInfo& device) const;
  double estimate(const Problem& p, const DeviceInfo& device) const;

  Index columns() const { return end - begin - (skips_panel ? count : 0); }
  /// The groups of so many columns in one matrix. None lies on both sides of the panel.
  Index groups_of(Index size) const { return ceil_div(left(), size) + ceil_div(columns() - left(), size); }
  /// For LU_SWAP_PARAMETERS.
  std::vector<Argument> arguments(const Problem& p) const;

 private:
  Index left() const { return skips_panel ? first - begin : 0; }
};

}  // namespace tw::lu
