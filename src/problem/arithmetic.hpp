#pragma once

#include <cstdint>

namespace tw {

using Index = std::int64_t;

constexpr Index kKiB = Index{1} << 10;
constexpr Index kMiB = Index{1} << 20;

constexpr Index ceil_div(Index value, Index divisor) { return (value + divisor - 1) / divisor; }
constexpr Index round_up(Index value, Index multiple) { return ceil_div(value, multiple) * multiple; }
constexpr Index round_down(Index value, Index multiple) { return value / multiple * multiple; }

/// The widest access that any kernel makes: better alignment than this changes nothing.
constexpr int kMaxAlignment = 16;

/// The largest power of two, up to kMaxAlignment, that divides `bytes`.
constexpr int alignment_of(Index bytes) {
  const Index bits = bytes | kMaxAlignment;
  return static_cast<int>(bits & -bits);
}

}  // namespace tw
