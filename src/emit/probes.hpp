#pragma once

#include "emit/inventory.hpp"

// Made-up problems that stand for all the problems of one `kind_of`.
namespace tw {

/// One problem for each kind in the scope, and for each kind among the shapes.
std::vector<Problem> kinds_in(const Scope& scope, const std::vector<Problem>& shapes);

/// Ordinary sizes, which deserve a fast kernel.
std::vector<Problem> typical_probes(const Problem& kind);
/// Extremes of size, batch and alignment, the most awkward first.
std::vector<Problem> awkward_probes(const Problem& kind);

}  // namespace tw
