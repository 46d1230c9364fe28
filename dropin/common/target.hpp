#pragma once

#include <atomic>

#include "common/shortcut.hpp"

namespace tw::dropin {

/// What one caller's calls of one routine would have reached without the drop-in. Its front finds that out.
struct Target {
  void* function = nullptr;      ///< Null where the program has no such library.
  const char* file = nullptr;    ///< The library that holds it, as the program named it.
  const void* caller = nullptr;  ///< An address in the program or library that calls.
  /// For what a drop-in works out once about the library. It starts at 0.
  mutable std::atomic<int> memo = 0;
  /// Its stub's. Null where there is no stub, or `function` may be unloaded while the caller stays.
  Shortcut* shortcut = nullptr;
  mutable std::atomic<int> calls_before_shortcut = kCallsBeforeShortcut;

  explicit Target(void* real = nullptr, const char* library = nullptr) : function(real), file(library) {}

  template <class Function>
  Function* as() const {
    return reinterpret_cast<Function*>(function);
  }
  /// Another function of the same library, or null. The answer is kept under the address of `name`.
  template <class Function>
  Function* sibling(const char* name) const {
    return reinterpret_cast<Function*>(find_sibling(name));
  }

 private:
  struct Sibling;
  void* find_sibling(const char* name) const;

  mutable std::atomic<const Sibling*> siblings_ = nullptr;
};

/// The target of the call that this thread has just entered. An entry point asks before it does anything
/// else, since the calls that it makes may come back to a front.
const Target& current_target();
void set_current_target(const Target* target);

}  // namespace tw::dropin

/// A sibling with the type that `name` has in its header.
#define TW_SIBLING(target, name) (target).sibling<decltype(::name)>(#name)
