#pragma once

#include <algorithm>
#include <bit>

#include "problem/arithmetic.hpp"

// A blocked plan has hundreds of children, each with children of its own. Its estimate asks about only a few,
// with sizes rounded so that the same ones come up again.
namespace tw::qr {

/// Rounded up to four significant bits.
inline Index coarse(Index size) {
  return round_up(size, std::max<Index>(static_cast<Index>(std::bit_floor<std::uint64_t>(size)) / 8, 1));
}

/// The sum of `step_us(i)` over so many steps, which change smoothly.
inline double sampled_sum(Index steps, const auto& step_us) {
  const Index samples = std::min<Index>(steps, 4);
  double sum = 0;
  for (Index i = 0; i < samples; ++i) sum += step_us((2 * i + 1) * steps / (2 * samples)) * steps / samples;
  return sum;
}

}  // namespace tw::qr
