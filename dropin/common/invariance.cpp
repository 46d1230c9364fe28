#include "common/invariance.hpp"

#include <fmt/core.h>

#include "common/guest.hpp"
#include "problem/columns.hpp"

namespace tw::dropin {

void note_refused(Api api, const Problem* problem, std::string_view cause) {
  const Unnoticed unnoticed;
  if (problem != nullptr) {
    note_forwarded(api, *problem, Verdict::refused, cause);
  } else {
    count_call(api, Verdict::refused);
  }
  warn_once(fmt::format("a {} call{} fails, since it cannot be batch-invariant: {}", name(api),
                        problem != nullptr ? " of " + describe(*problem) : "", cause));
}

}  // namespace tw::dropin
