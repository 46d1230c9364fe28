#pragma once

#include "blas/core/lapack_reading.hpp"
#include "common/tally.hpp"

namespace tw::dropin {

/// A LAPACK call that was forwarded, and is too small ever to be taken. PyTorch and NumPy loop over a batch
/// of those, and checking one's arguments takes us longer than the host takes to compute it. So a call that
/// repeats the last one of its routine is not read again.
struct SmallCall {
  Type type = Type::none;
  bool is_wide = false;
  LapackWords::Scalars scalars{};
  Problem problem;
  std::size_t parts = 0;
  Verdict verdict = Verdict::too_small;
};

/// This thread's.
inline SmallCall& last_small_call(LapackRoutine routine) {
  static constinit thread_local std::array<SmallCall, kLapackRoutineCount> calls;
  return calls[static_cast<std::size_t>(routine)];
}

}  // namespace tw::dropin
