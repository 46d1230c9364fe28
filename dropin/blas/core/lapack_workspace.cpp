#include "blas/core/lapack_workspace.hpp"

#include <algorithm>

namespace tw::dropin {
namespace {

LapackWorkspace for_syevd(const Problem& p) {
  const auto n = static_cast<double>(p.n);
  if (p.n <= 1) return {};
  if (p.vectors == Vectors::none) return {is_complex(p.type) ? n + 1 : 2 * n + 1, n};
  return {is_complex(p.type) ? 2 * n + n * n : 1 + 6 * n + 2 * n * n, 1 + 5 * n + 2 * n * n, 3 + 5 * n};
}

double for_gesdd(const Problem& p, bool overwrites) {
  const auto shorter = static_cast<double>(std::min(p.m, p.n));
  const auto longer = static_cast<double>(std::max(p.m, p.n));
  const double square = shorter * shorter;
  const double widest = p.vectors == Vectors::full ? longer : shorter;
  if (is_complex(p.type)) {
    if (p.vectors == Vectors::none) return 2 * shorter + longer;
    return 2 * shorter + (overwrites ? 2 * square + longer : square + widest);
  }
  if (p.vectors == Vectors::none) return 3 * shorter + std::max(longer, 7 * shorter);
  if (overwrites) return 3 * shorter + std::max(longer, 5 * square + 4 * shorter);
  return 4 * square + 6 * shorter + widest;
}

LapackWorkspace for_a_matrix(LapackRoutine routine, const Problem& p, bool overwrites) {
  const auto n = static_cast<double>(p.n);
  const auto shorter = static_cast<double>(std::min(p.m, p.n));
  const auto longer = static_cast<double>(std::max(p.m, p.n));
  switch (routine) {
    case LapackRoutine::syev:
      return {(is_complex(p.type) ? 2 : 3) * n - 1};
    case LapackRoutine::syevd:
      return for_syevd(p);
    case LapackRoutine::syevr:
      return {(is_complex(p.type) ? 2 : 26) * n, 24 * n, 10 * n};
    case LapackRoutine::gesvd:
      return {is_complex(p.type) ? 2 * shorter + longer : std::max(3 * shorter + longer, 5 * shorter)};
    case LapackRoutine::gesdd:
      return {for_gesdd(p, overwrites)};
    default:
      return {n};
  }
}

}  // namespace

LapackWorkspace least_workspace(LapackRoutine routine, const Problem& problem, bool overwrites) {
  return std::min(problem.m, problem.n) > 0 ? for_a_matrix(routine, problem, overwrites) : LapackWorkspace{};
}

}  // namespace tw::dropin
