#include "common/target.hpp"

#include <dlfcn.h>

#include "common/guest.hpp"

namespace tw::dropin {
namespace {

thread_local const Target* entered_target = nullptr;

}  // namespace

struct Target::Sibling {
  const char* name;
  void* function;
  const Sibling* next;
};

void* Target::find_sibling(const char* name) const {
  for (const Sibling* known = siblings_; known != nullptr; known = known->next) {
    if (known->name == name) return known->function;
  }
  const Unnoticed unnoticed;
  auto* const found = new Sibling{name, nullptr, siblings_};
  if (void* const library = file != nullptr ? dlopen(file, RTLD_LAZY | RTLD_NOLOAD) : nullptr) {
    found->function = dlsym(library, name);
    dlclose(library);
  }
  while (!siblings_.compare_exchange_weak(found->next, found)) {
  }
  return found->function;
}

const Target& current_target() { return *entered_target; }

void set_current_target(const Target* target) { entered_target = target; }

}  // namespace tw::dropin
