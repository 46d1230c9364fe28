#include "runtime/scratch_cap.hpp"

#include <charconv>

#include "problem/error.hpp"
#include "problem/text.hpp"

namespace tw {

ScratchCap ScratchCap::from_environment() {
  const std::optional<std::string> text = environment("TILEWRIGHT_SCRATCH_MB");
  if (!text) return {};
  std::uint32_t mebibytes = 0;
  const char* const end = text->data() + text->size();
  const auto result = std::from_chars(text->data(), end, mebibytes);
  require(result.ec == std::errc() && result.ptr == end,
          "TILEWRIGHT_SCRATCH_MB is '{}', but must be a whole number", *text);
  return mebibytes * kMiB;
}

}  // namespace tw
