// All that the engine exports: see front/engine.hpp.

#include <cstring>

#include "common/dropin.hpp"
#include "common/target.hpp"

// The entry points, under other names, since their types do not matter here.
#define TW_SERVED(name) extern "C" void served_##name() __asm__(#name);
#include TW_NAMES
#undef TW_SERVED

TW_EXPORT void* tw_engine_handler_of(const char* wanted) {
  static constexpr struct {
    const char* name;
    void (*handler)();
  } kServed[] = {
#define TW_SERVED(name) {#name, served_##name},
#include TW_NAMES
  };
  for (const auto& [name, handler] : kServed) {
    if (std::strcmp(name, wanted) == 0) return reinterpret_cast<void*>(handler);
  }
  return nullptr;
}

TW_EXPORT void tw_engine_announce(const tw::dropin::Target* target) {
  tw::dropin::set_current_target(target);
}
