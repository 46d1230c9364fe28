#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

#include "front/layout.h"

namespace tw::dropin {

/// How a stub knows a tiny call: its sizes multiply to no more than `limit`. A 64-bit size is judged
/// by its lower half, which at worst forwards a call.
struct TinyCalls {
  std::uint32_t limit = 0;
  std::uint8_t first = 0;   ///< The sizes stand side by side, among the first seven arguments.
  std::uint8_t count = 0;   ///< 1 to 3.
  bool by_address = false;  ///< As Fortran passes them.
};

/// A host library multiplies 3 x 3 matrices in less time than it takes to enter the engine. So once
/// `function` is set, a stub sends tiny calls straight there. `front/arrive.inc` reads this.
struct Shortcut {
  std::atomic<void*> function;
  TinyCalls tiny;
};
static_assert(sizeof(Shortcut) == TW_SHORTCUT_BYTES);
static_assert(offsetof(Shortcut, tiny.limit) == TW_SHORTCUT_LIMIT);
static_assert(offsetof(Shortcut, tiny.first) == TW_SHORTCUT_FIRST);
static_assert(offsetof(Shortcut, tiny.count) == TW_SHORTCUT_COUNT);
static_assert(offsetof(Shortcut, tiny.by_address) == TW_SHORTCUT_BY_ADDRESS);

/// A stub's first calls all reach the engine, so that the summary of a short program is exact.
constexpr int kCallsBeforeShortcut = 1000;

}  // namespace tw::dropin
