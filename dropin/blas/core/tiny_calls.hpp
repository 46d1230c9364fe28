#pragma once

#include "blas/core/lapack_reading.hpp"
#include "common/target.hpp"

// Which calls may take a stub's Shortcut, and from when. Each of them is too small ever to be taken.
namespace tw::dropin {

TinyCalls tiny_calls_of(Op op, bool is_cblas);
TinyCalls tiny_calls_of(LapackRoutine routine, std::span<const LapackArgument> form);

/// Counts a call, and returns true for the one that should open the target's shortcut.
inline bool is_shortcut_due(const Target& target) {
  return target.calls_before_shortcut > 0 && --target.calls_before_shortcut == 0;
}

/// Does nothing where a setting needs every call to be seen.
void open_shortcut(const Target& target, TinyCalls tiny);

}  // namespace tw::dropin
