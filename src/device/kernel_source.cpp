#include "device/kernel_source.hpp"

#include <xxhash.h>

#include <algorithm>
#include <cctype>
#include <set>

#include "device/embedded.hpp"
#include "problem/error.hpp"
#include "problem/text.hpp"

namespace tw {
namespace {

// OpenCL has no dependable way to hand over headers, and the store's key must cover them anyway.
void append_with_includes(std::string& text, std::string_view file, std::set<std::string_view>& seen) {
  constexpr std::string_view kInclude = "#include \"";
  if (!seen.insert(file).second) return;
  const auto found = kernel_files().find(file);
  if (found == kernel_files().end()) fail(TW_INTERNAL_ERROR, "there is no kernel file {}", file);
  int number = 0;
  const auto mark_position = [&] { text += fmt::format("#line {} \"kernels/{}\"\n", number + 1, file); };
  mark_position();
  for (std::string_view line : split(found->second, '\n')) {
    ++number;
    if (line.starts_with(kInclude)) {
      line.remove_prefix(kInclude.size());
      append_with_includes(text, line.substr(0, line.find('"')), seen);
      mark_position();
    } else {
      text.append(line).push_back('\n');
    }
  }
}

}  // namespace

KernelSource& KernelSource::define(const std::string& constant, std::string value) {
  constants[constant] = std::move(value);
  return *this;
}

KernelSource& KernelSource::define(const std::string& constant, Index value) {
  return define(constant, std::to_string(value));
}

KernelSource& KernelSource::define(const std::string& constant, Type type) {
  std::string upper(name(type));
  std::ranges::transform(upper, upper.begin(), [](unsigned char c) { return std::toupper(c); });
  return define(constant, "TYPE_" + upper);
}

std::string KernelSource::text() const {
  std::string text;
  for (const auto& [constant, value] : constants) text += fmt::format("#define {} {}\n", constant, value);
  std::set<std::string_view> seen;
  append_with_includes(text, file, seen);
  return text + body;
}

bool wants_source_lines() { return environment("TILEWRIGHT_PROFILE_SOURCE_LINES").has_value(); }

std::string digest(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

}  // namespace tw
