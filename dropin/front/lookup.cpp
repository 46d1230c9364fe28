#include "front/lookup.hpp"

#include <dlfcn.h>

#include <array>
#include <climits>
#include <cstdio>
#include <cstring>
#include <tuple>

namespace tw::front {
namespace {

/// `dlsym` and `dlvsym` each differ from the linker. That lets a library without versions serve any version,
/// and gives a reference without a version the oldest one.
void* find_in_scope(void* scope, const Reference& reference) {
  void* const newest = dlsym(scope, reference.name);
  const std::optional<Object> first = object_at(newest);
  const char* const oldest = first ? first->oldest_version() : nullptr;
  if (first && oldest == nullptr) return newest;
  if (reference.version != nullptr) return dlvsym(scope, reference.name, reference.version);
  if (!first || !reference.is_linked) return newest;
  void* const function = dlvsym(scope, reference.name, oldest);
  return first->holds(function) ? function : newest;
}

bool is_in_a_front(const void* function) {
  const std::optional<Object> object = object_at(function);
  return object && object->is_front();
}

/// In a loaded library and those that it is linked to, passing over fronts.
void* find_in_library(const char* path, const Reference& reference) {
  const Handle handle = open_if_loaded(path);
  void* function = handle ? find_in_scope(handle.get(), reference) : nullptr;
  if (!is_in_a_front(function)) return function;

  function = nullptr;
  const link_map* map = nullptr;
  dlinfo(handle.get(), RTLD_DI_LINKMAP, &map);
  const std::optional<Object> library = object_at(map->l_ld);
  const auto has_it = [&](const char* name) {
    const auto needed = find_object([name](const Object& object) { return object.answers_to(name); });
    // Only later ones, because libraries may be linked to each other in a circle.
    if (needed && needed->position() > library->position())
      function = find_in_library(needed->path(), reference);
    return function != nullptr;
  };
  if (library) library->any_needed(has_it);
  return function;
}

/// A library that has the name is never closed again.
void* load_and_find(const char* path, const Reference& reference) {
  Handle handle(dlopen(path, RTLD_LAZY | RTLD_LOCAL));
  void* const function = handle ? find_in_library(path, reference) : nullptr;
  if (function != nullptr) std::ignore = handle.release();
  return function;
}

void* find_in_global_scope(const Reference& reference) {
  if (reference.provider == nullptr) return nullptr;
  // The linker would not have let the provider go while its user stays, so one that has gone comes back.
  void* function = open_if_loaded(reference.provider) ? find_in_library(reference.provider, reference)
                                                      : load_and_find(reference.provider, reference);
  if (function == nullptr) function = find_in_scope(RTLD_NEXT, reference);  // it has another version
  return is_in_a_front(function) ? nullptr : function;
}

void* find_in_any_library(const Reference& reference) {
  std::array<char, PATH_MAX> path{};  // a copy, since another thread may unload the object
  for (int position = 0;; ++position) {
    const auto copies_path = [&](const Object& object) {
      return object.position() == position &&
             std::snprintf(path.data(), path.size(), "%s", object.path()) >= 0;
    };
    if (!find_object(copies_path)) return nullptr;
    if (void* const function = find_in_library(path.data(), reference)) return function;
  }
}

bool is_lasting(void* function, const Reference& reference) {
  const std::optional<Object> provider = object_at(function);
  if (provider && is_permanent(*provider)) return true;
  return reference.is_linked && reference.user &&
         find_in_library(reference.user->path(), reference) == function;
}

}  // namespace

const char* global_provider(const char* name) {
  const std::optional<Object> provider = object_at(dlsym(RTLD_NEXT, name));
  if (!provider) dlerror();  // the program must not find our miss there
  return provider && !provider->is_front() ? strdup(provider->path()) : nullptr;
}

Found look_up(const Reference& reference, const char* libraries) {
  void* function = find_in_global_scope(reference);
  if (function == nullptr && reference.user)
    function = find_in_library(root_of(*reference.user).path(), reference);
  if (function == nullptr) function = find_in_any_library(reference);
  if (function != nullptr) return {function, is_lasting(function, reference)};

  for (const char* library = libraries; *library != '\0'; library += std::strlen(library) + 1) {
    if (void* const loaded = load_and_find(library, reference)) return {loaded, true};
  }
  return {};
}

}  // namespace tw::front
