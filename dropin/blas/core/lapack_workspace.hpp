#pragma once

#include "blas/core/lapack_routines.hpp"
#include "problem/problem.hpp"

namespace tw::dropin {

/// The elements of WORK, RWORK and IWORK. They are not integers, which the square of a size could overflow.
struct LapackWorkspace {
  double work = 1;
  double rwork = 1;
  double iwork = 1;
};

/// What LAPACK's manual asks for. We use none of it, but a call with less is not ours to accept.
/// `overwrites` is an SVD's job O.
LapackWorkspace least_workspace(LapackRoutine routine, const Problem& problem, bool overwrites);

}  // namespace tw::dropin
