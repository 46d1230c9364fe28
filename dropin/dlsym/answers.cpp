// What `dlsym` would have found had no front been preloaded, and who gets a stub in its place.
// The calls of `dlsym` in here pass through our hook, which leaves them alone.

#include <unistd.h>

#include <array>
#include <cerrno>
#include <climits>
#include <cstring>
#include <tuple>

#include "dlsym/hooks.h"
#include "front/objects.hpp"

namespace tw::front {
namespace {

int own_position() {
  const std::optional<Object> own = object_at(_DYNAMIC);
  return own ? own->position() : 0;
}

bool defines(const Object& object, const char* name) {
  return tw_definition_in(object.base(), object.dynamic(), name) != nullptr;
}

/// The fronts and the engine look up what to forward to, and the tuner what to measure against.
bool is_tilewrights(const Object& object) {
  if (*object.path() != '\0')
    return object.is_front() || std::strstr(basename(object.path()), "libtilewright") != nullptr;
  std::array<char, PATH_MAX> program{};
  return readlink("/proc/self/exe", program.data(), program.size() - 1) > 0 &&
         std::strcmp(basename(program.data()), "tilewright") == 0;
}

bool is_global_scope(void* handle) {
  return handle == RTLD_DEFAULT || handle == RTLD_NEXT || handle == _r_debug.r_map;
}

/// Whether all that has the name, between `start` and this library, is fronts that only `run` has brought in.
bool has_only_fronts_after(int start, const char* name) {
  const int end = own_position();
  return start < end && !find_object([&](const Object& object) {
           if (object.position() <= start || object.position() >= end || !defines(object, name)) return false;
           return !object.is_front() ||
                  find_object([&](const Object& user) { return user.is_linked_to(object); });
         });
}

/// A library that the program has opened sees what it was loaded with, and what its later users were loaded
/// with.
void* find_in_local_scopes(const Object& object, const char* name) {
  const Handle root = open_if_loaded(root_of(object).path());
  void* function = root ? dlsym(root.get(), name) : nullptr;
  for (int last = object.position(); function == nullptr;) {
    const auto user = find_object(
        [&](const Object& other) { return other.position() > last && other.is_linked_to(object); });
    if (!user) break;
    function = find_in_local_scopes(*user, name);
    last = user->position();
  }
  return function;
}

/// After a miss, `dlerror` has the C library's message.
void* find_past_fronts(void* handle, const char* name, const std::optional<Object>& asker) {
  if (!is_global_scope(handle)) return dlsym(handle, name);
  if (handle == RTLD_DEFAULT) {
    if (const std::optional<Object> provider = object_at(dlsym(RTLD_NEXT, name))) {
      std::ignore =
          open_if_loaded(provider->path()).release();  // the linker, too, keeps what is found this way
    } else if (asker && !is_permanent(*asker)) {
      if (void* const function = find_in_local_scopes(*asker, name)) return function;
    }
  }
  return dlsym(RTLD_NEXT, name);
}

/// A library that has the name itself, as FlexiBLAS or a tracer does, passes on calls that we have seen
/// already.
void* answer_with(void* function, const char* name, const std::optional<Object>& asker) {
  if (function == nullptr) return nullptr;
  dlerror();  // the program must not find our misses there
  const bool is_wrapper = asker && asker->position() > own_position() && defines(*asker, name);
  return is_wrapper ? function : tw_hand_out(function, name);
}

}  // namespace

extern "C" bool tw_answers(void* handle, const char* name, bool has_version, const void* caller) {
  const int program_errno = errno;
  const std::optional<Object> asker = object_at(caller);
  const bool is_ours = asker && is_tilewrights(*asker);
  errno = program_errno;
  if (is_ours) return false;
  // The fronts have no versions, so `dlvsym` passes over them by itself.
  if (has_version) return handle != RTLD_DEFAULT && handle != RTLD_NEXT;
  if (handle == RTLD_NEXT) return asker && has_only_fronts_after(asker->position(), name);
  return !is_global_scope(handle) || has_only_fronts_after(-1, name);
}

extern "C" void* tw_answer_dlsym(void* handle, const char* name) {
  const int program_errno = errno;
  const std::optional<Object> asker = object_at(__builtin_return_address(0));
  void* const answer = answer_with(find_past_fronts(handle, name, asker), name, asker);
  errno = program_errno;
  return answer;
}

extern "C" void* tw_answer_dlvsym(void* handle, const char* name, const char* version) {
  const int program_errno = errno;
  void* const answer =
      answer_with(dlvsym(handle, name, version), name, object_at(__builtin_return_address(0)));
  errno = program_errno;
  return answer;
}

}  // namespace tw::front
