#pragma once

#include <variant>
#include <vector>

#include "device/launch.hpp"

namespace tw {

/// A smaller Problem on views of the parent's operands or scratch. It gets its own best kernel.
struct Child {
  Problem problem;  ///< Its alignments are worked out from the views; the rest need not be normalized.
  View a{Slot::a};
  View b{Slot::b};
  View c{Slot::c};
  View d{Slot::d};
  View bias{Slot::bias};
  View pivots{Slot::pivots};
  View x{Slot::x};
  ScalarArgument alpha{.source = ScalarArgument::Source::alpha};
  ScalarArgument beta{.source = ScalarArgument::Source::beta};

  const View& view(Slot slot) const;
};

using Step = std::variant<Launch, Child>;

/// How to compute one Problem: steps that run in order.
struct Plan {
  std::vector<Step> steps;
  Index scratch_bytes = 0;  ///< Its own; children's scratch comes after it.

  /// A region of scratch, with undefined contents.
  View reserve(Index bytes);
  /// Appends a child of `parent`, normalized and with true alignments. An empty one is dropped.
  void add_child(const Problem& parent, Child child);
};

/// The view of `problem`'s matrix in `slot` that starts at a stored row and column.
View view_at(const Problem& problem, Slot slot, Index row, Index column);
/// That view as a kernel argument.
MatrixArgument matrix_argument(const Problem& problem, Slot slot, Index row = 0, Index column = 0);

ScalarArgument alpha_argument(const Problem& problem);
ScalarArgument beta_argument(const Problem& problem);
ScalarArgument reports_nan_argument(const Problem& problem);
ScalarArgument constant_argument(const Problem& problem, double value);

/// Rewrites a launch of `child`'s own plan in terms of its parent, whose scratch ends at `scratch_offset`.
void rebase(Launch& launch, const Child& child, Index scratch_offset);

}  // namespace tw
