#pragma once

#include <dlfcn.h>

#include <filesystem>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "problem/error.hpp"

namespace tw {

/// A library opened at run time. It is never closed: drivers do not survive that.
class SharedLibrary {
 public:
  /// The first of `names` that loads.
  static std::optional<SharedLibrary> open(const std::vector<std::string>& names) {
    for (const std::string& name : names) {
      if (void* handle = dlopen(name.c_str(), RTLD_LAZY | RTLD_LOCAL)) return SharedLibrary(name, handle);
    }
    return std::nullopt;
  }

  /// Null where the library lacks the symbol.
  template <class Function>
  Function* find(const char* symbol) const {
    return reinterpret_cast<Function*>(dlsym(handle_, symbol));
  }

  template <class Function>
  Function* get(const char* symbol) const {
    Function* function = find<Function>(symbol);
    if (function == nullptr) fail(TW_UNSUPPORTED, "{} is too old: it lacks {}", name_, symbol);
    return function;
  }

 private:
  SharedLibrary(std::string name, void* handle) : name_(std::move(name)), handle_(handle) {}

  std::string name_;
  void* handle_;
};

/// The loaded library with this function in it.
inline std::filesystem::path file_that_holds(void* address) {
  Dl_info object{};
  dladdr(address, &object);
  return std::filesystem::absolute(object.dli_fname);
}

}  // namespace tw

#define TW_QUOTE(symbol) #symbol
/// Declares a member named and typed as `symbol` is in its header, bound from the member `library`.
/// Macros that add a version, such as `cuMemAlloc` to `cuMemAlloc_v2`, apply.
// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define TW_IMPORT(symbol) decltype(::symbol)* symbol = library.get<decltype(::symbol)>(TW_QUOTE(symbol))
