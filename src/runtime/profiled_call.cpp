#include "runtime/profiled_call.hpp"

#include <cstdlib>

#include "device/shared_library.hpp"
#include "problem/columns.hpp"

namespace tw {
namespace {

struct ProfilerHooks {
  void (*enter)(const char* key, bool on_host) = nullptr;
  void (*leave)() = nullptr;
};

const ProfilerHooks& profiler_hooks() {
  static const ProfilerHooks hooks = []() -> ProfilerHooks {
    const char* const path = secure_getenv("TILEWRIGHT_PROFILE_COLLECTOR");
    const auto collector = path != nullptr ? SharedLibrary::open({path}) : std::nullopt;
    if (!collector) return {};
    return {collector->find<void(const char*, bool)>("tw_profile_enter_matrix_call"),
            collector->find<void()>("tw_profile_leave_matrix_call")};
  }();
  return hooks;
}

}  // namespace

ProfiledCall::ProfiledCall(const Problem& problem, bool on_host) {
  if (const auto enter = profiler_hooks().enter) enter(to_key(problem).c_str(), on_host);
}

bool ProfiledCall::is_on() { return profiler_hooks().enter != nullptr; }

ProfiledCall::~ProfiledCall() {
  if (const auto leave = profiler_hooks().leave) leave();
}

}  // namespace tw
