// ITT tasks as ranges. A program's static ITT part opens INTEL_LIBITTNOTIFY64 and looks these names up.
// The few types are ITT's stable ABI, so no header of Intel's is needed.
#include <map>
#include <mutex>

#include "profile/collect/ranges.hpp"

namespace tw::profile {

/// ITT's macros read `enabled` in the program's own code.
struct IttDomain {
  int enabled = 1;
  const char* name = nullptr;
  void* reserved[4] = {};
};

struct IttString {
  const char* name = nullptr;
  void* reserved[4] = {};
};

struct IttId {
  std::uint64_t parts[3];
};

namespace {

/// ITT promises one handle for each name.
template <class Handle>
Handle* itt_handle(const char* name) {
  if (name == nullptr) return nullptr;
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  auto& [text, handle] = *lasting<std::map<std::string, Handle>>().try_emplace(name).first;
  if (handle.name == nullptr) handle.name = text.c_str();
  return &handle;
}

}  // namespace

TW_ENTRY_POINT const char* __itt_api_version() { return "tilewright"; }
TW_ENTRY_POINT IttDomain* __itt_domain_create(const char* name) { return itt_handle<IttDomain>(name); }
TW_ENTRY_POINT IttString* __itt_string_handle_create(const char* name) { return itt_handle<IttString>(name); }

TW_ENTRY_POINT void __itt_task_begin(const IttDomain* domain, IttId /*task*/, IttId /*parent*/,
                                     const IttString* name) {
  push_range(domain, name != nullptr ? name->name : "");
}

TW_ENTRY_POINT void __itt_task_end(const IttDomain* domain) { pop_range(domain); }

}  // namespace tw::profile
