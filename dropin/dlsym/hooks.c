// Where `dlsym`, `dlvsym` and `dladdr` arrive.
#include "dlsym/hooks.h"

#include <dlfcn.h>
#include <stddef.h>

#include "front/layout.h"

/// The function that we stand in front of: the C library's, or that of another preloaded library.
static void* next_function(void* _Atomic* known, const char* name) {
  if (*known == NULL) *known = tw_next_definition(name);
  return *known;
}

const char* tw_served_name(const char* name) {
  static const char sorted[][TW_NAME_BYTES] = {
#define TW_SERVED(name) #name,
#include TW_NAMES
  };
  for (size_t first = 0, end = sizeof sorted / sizeof sorted[0]; first < end;) {
    const size_t middle = (first + end) / 2;
    const int order = tw_compare_names(name, sorted[middle]);
    if (order == 0) return sorted[middle];
    if (order < 0) {
      end = middle;
    } else {
      first = middle + 1;
    }
  }
  return NULL;
}

/// See front/arrive.inc.
void* tw_front_route(int number, const void* caller, void* const* arguments) {
  static void* _Atomic next[2];
  if (number < TW_STUB_COUNT) return tw_route_stub(number);
  const bool has_version = number == TW_DLVSYM;
  const char* const hook = has_version ? "dlvsym" : "dlsym";
  if (tw_compare_names(arguments[1], "PyInit__C") == 0) tw_offer_plug_in(arguments[0]);
  // Behind another library's hook we cannot tell who asks, and it may be one of our fronts.
  if (tw_served_name(arguments[1]) == NULL || tw_is_defined_earlier(hook) ||
      !tw_answers(arguments[0], arguments[1], has_version, caller))
    return next_function(&next[has_version], hook);
  return has_version ? (void*)tw_answer_dlvsym : (void*)tw_answer_dlsym;
}

__attribute__((visibility("default"))) int dladdr(const void* address, Dl_info* info) {
  static void* _Atomic next;
  return ((__typeof__(dladdr)*)next_function(&next, "dladdr"))(tw_behind_stub(address), info);
}

__attribute__((visibility("default"))) int dladdr1(const void* address, Dl_info* info, void** extra,
                                                   int flags) {
  static void* _Atomic next;
  return ((__typeof__(dladdr1)*)next_function(&next, "dladdr1"))(tw_behind_stub(address), info, extra, flags);
}
