#pragma once

#include <dlfcn.h>

#include <atomic>
#include <span>

namespace tw::dropin {

/// The library or program that holds an address; all null where none does.
Dl_info object_at(const void* address);

/// The function that a call would have reached without this drop-in. Declare one `static constinit` in each
/// entry point, and ask it with `__builtin_return_address(0)`.
class RealSymbol {
 public:
  /// `libraries` are the sonames to load where nothing in the process has the symbol.
  constexpr explicit RealSymbol(const char* symbol, std::span<const char* const> libraries = {})
      : symbol_(symbol), libraries_(libraries) {}

  const char* name() const { return symbol_; }

  /// Looks as the dynamic linker would: in the global scope after us, then among the dependencies of the
  /// library that holds `caller`, which may have come in by `dlopen`. Failing that, in any loaded library,
  /// and then in `libraries`. Null where there is none.
  template <class Function>
  Function* find(const void* caller) {
    return reinterpret_cast<Function*>(address(caller));
  }

 private:
  /// A list that only grows, with a node for each place that has called.
  struct Binding {
    const void* caller;
    void* function;
    const Binding* next;
  };

  void* address(const void* caller);

  const char* symbol_;
  std::span<const char* const> libraries_;
  std::atomic<void*> global_ = nullptr;
  std::atomic<const Binding*> bindings_ = nullptr;
};

}  // namespace tw::dropin
