// The stubs that `dlsym` hands out. They open the engine only once they are called.

#include <array>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <new>

#include "dlsym/hooks.h"
#include "front/engine.hpp"
#include "front/layout.h"
#include "front/objects.hpp"

// From stubs.S.
extern "C" {
#pragma GCC visibility push(hidden)
extern const char tw_front_stubs[TW_STUB_COUNT][TW_STUB_BYTES];
extern tw::dropin::Shortcut tw_front_shortcuts[TW_STUB_COUNT];
#pragma GCC visibility pop
}

namespace tw::front {
namespace {

/// None is freed once a stub has had it, since any thread may be in a call.
struct Handout {
  dropin::Target target;
  const char* name = nullptr;
  std::uint64_t unloads = 0;
  const Handout* replaced = nullptr;  ///< Keeps that from the reports of the program's leak checker.
  /// Set at the first call. `announce` stays null where there is no engine.
  std::atomic<void*> destination = nullptr;
  std::atomic<decltype(Engine::announce)> announce = nullptr;
};

/// By the stub's number. It is a hash table of functions, whose places are never emptied.
constinit std::array<std::atomic<Handout*>, TW_STUB_COUNT> handouts{};

/// With a copy of the library's path behind it.
Handout* make_handout(void* function, const char* name, const char* path, const Handout* replaced) {
  auto* const memory = static_cast<char*>(std::malloc(sizeof(Handout) + std::strlen(path) + 1));
  if (memory == nullptr) return nullptr;
  char* const file = memory + sizeof(Handout);
  std::memcpy(file, path, std::strlen(path) + 1);
  return new (memory) Handout{dropin::Target(function, file), name, unload_count(), replaced};
}

void connect(Handout& handout) {
  const int program_errno = errno;
  const Engine engine = open_engine();
  void* const handler = engine.handler_of != nullptr ? engine.handler_of(handout.name) : nullptr;
  handout.announce = engine.announce;
  handout.destination = handler != nullptr ? handler : handout.target.function;
  dlerror();  // the program must not find our misses there
  errno = program_errno;
}

}  // namespace

extern "C" void* tw_hand_out(void* function, const char* name) {
  // The engine could not open the program itself, or a library of another `dlmopen` namespace.
  const std::optional<Object> library = object_at(function);
  if (!library || *library->path() == '\0' || library->is_front()) return function;
  name = tw_served_name(name);
  constexpr std::size_t kProbes = 64;
  const std::size_t start = reinterpret_cast<std::uintptr_t>(function) * 0x9e3779b97f4a7c15 >> 32;
  for (std::size_t probe = 0; probe < kProbes;) {
    const std::size_t number = (start + probe) % TW_STUB_COUNT;
    Handout* known = handouts[number];
    if (known != nullptr && (known->target.function != function || known->name != name)) {
      ++probe;
      continue;
    }
    // After any unloading, another library may lie there, and what the target has learnt no longer holds.
    if (known != nullptr && known->unloads == unload_count())
      return const_cast<char*>(tw_front_stubs[number]);
    Handout* const made = make_handout(function, name, library->path(), known);
    if (made == nullptr) break;
    made->target.shortcut = &tw_front_shortcuts[number];
    if (!handouts[number].compare_exchange_strong(known, made)) std::free(made);
  }
  return function;
}

extern "C" void* tw_route_stub(int number) {
  Handout& handout = *handouts[number];
  if (handout.destination == nullptr) connect(handout);
  if (const auto announce = handout.announce.load()) announce(&handout.target);
  return handout.destination;
}

extern "C" const void* tw_behind_stub(const void* address) {
  const auto offset =
      reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(tw_front_stubs);
  const Handout* const handout =
      offset < sizeof tw_front_stubs ? handouts[offset / TW_STUB_BYTES].load() : nullptr;
  return handout != nullptr ? handout->target.function : address;
}

}  // namespace tw::front
