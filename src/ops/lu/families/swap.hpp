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

 private:
  Index columns() const { return end - begin - (skips_panel ? count : 0); }
};

}  // namespace tw::lu
