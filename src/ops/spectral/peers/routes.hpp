#pragma once

#include "measure/peers/lapack.hpp"

// Both libraries take values with no gaps between them.
namespace tw::spectral {

/// Divide and conquer: SYEVD, HEEVD or GESDD.
Contestant lapack_route(const SharedLibrary& library, const Problem& p);
/// The batched routines that serve the problem, and a loop over the quickest of those for one matrix.
std::vector<Contestant> cusolver_routes(peers::Cusolver& solver, const Problem& p);

/// `Dsyev`, `Zheev` or `Dgesvd`, to which a routine adds the letters of its method.
inline std::string stem_of(const Problem& p) {
  const std::string routine = peers::routine_of(p);
  return p.op == Op::syev && is_complex(p.type) ? routine.substr(0, 1) + "heev" : routine;
}

/// For both sides of GESVD or GESDD.
inline char job_of(const Problem& p) {
  if (p.vectors == Vectors::none) return 'N';
  return p.vectors == Vectors::full ? 'A' : 'S';
}

}  // namespace tw::spectral
