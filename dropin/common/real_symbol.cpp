#include "common/real_symbol.hpp"

#include <dlfcn.h>
#include <link.h>

#include <string>
#include <vector>

namespace tw::dropin {

Dl_info object_at(const void* address) {
  Dl_info object{};
  dladdr(address, &object);
  return object;
}

namespace {

/// In a library or its dependencies. One that answers is left open, so that the answer stays valid.
void* find_in_library(const char* library, int flags, const char* symbol) {
  void* const handle = library != nullptr ? dlopen(library, RTLD_LAZY | flags) : nullptr;
  if (handle == nullptr) return nullptr;
  void* const function = dlsym(handle, symbol);
  const void* const own_base = object_at(reinterpret_cast<void*>(&object_at)).dli_fbase;
  if (function != nullptr && object_at(function).dli_fbase != own_base) return function;
  dlclose(handle);
  return nullptr;
}

std::vector<std::string> loaded_libraries() {
  std::vector<std::string> paths;
  dl_iterate_phdr(
      [](dl_phdr_info* object, std::size_t /*size*/, void* list) {
        if (*object->dlpi_name != '\0')
          static_cast<std::vector<std::string>*>(list)->emplace_back(object->dlpi_name);
        return 0;
      },
      &paths);
  return paths;
}

void* find_for_caller(const void* caller, const char* symbol, std::span<const char* const> libraries) {
  if (void* function = find_in_library(object_at(caller).dli_fname, RTLD_NOLOAD, symbol)) return function;
  for (const std::string& path : loaded_libraries()) {  // after a tail call, `caller` is somebody else
    if (void* function = find_in_library(path.c_str(), RTLD_NOLOAD, symbol)) return function;
  }
  for (const char* library : libraries) {
    if (void* function = find_in_library(library, RTLD_LOCAL, symbol)) return function;
  }
  return nullptr;
}

}  // namespace

void* RealSymbol::address(const void* caller) {
  if (void* function = global_) return function;
  for (const Binding* binding = bindings_; binding != nullptr; binding = binding->next) {
    if (binding->caller == caller) return binding->function;
  }
  if (void* function = dlsym(RTLD_NEXT, symbol_)) return global_ = function;

  auto* const binding = new Binding{caller, find_for_caller(caller, symbol_, libraries_), bindings_};
  dlerror();  // the program must not find our misses there
  while (!bindings_.compare_exchange_weak(binding->next, binding)) {
  }
  return binding->function;
}

}  // namespace tw::dropin
