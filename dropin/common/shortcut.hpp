#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>

#include "front/layout.h"

namespace tw::dropin {

/// How a stub knows a tiny call: three of its sizes multiply to no more than `limit`. A 64-bit size is judged
/// by its lower half, which at worst forwards a call.
struct TinyCalls {
  std::uint32_t limit = 0;
  std::array<std::uint8_t, 3> sizes{};  ///< Their places among the first seven arguments, from 0.
  bool by_address = false;              ///< As Fortran passes them.
};

/// A host library multiplies 3 x 3 matrices in less time than it takes to enter the engine. So once
/// `function` is set, a stub sends tiny calls straight there. `front/arrive.inc` reads this.
struct Shortcut {
  std::atomic<void*> function;
  TinyCalls tiny;
};
static_assert(sizeof(Shortcut) == TW_SHORTCUT_BYTES);
static_assert(offsetof(Shortcut, tiny.limit) == TW_SHORTCUT_LIMIT);
static_assert(offsetof(Shortcut, tiny.sizes) == TW_SHORTCUT_SIZES);
static_assert(offsetof(Shortcut, tiny.by_address) == TW_SHORTCUT_BY_ADDRESS);

/// A stub's first calls all reach the engine, so that the summary of a short program is exact.
constexpr int kCallsBeforeShortcut = 1000;

}  // namespace tw::dropin
