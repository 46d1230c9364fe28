#include "profile/symbols.hpp"

#include <cxxabi.h>
#include <fmt/core.h>

#include <memory>

#include "problem/columns.hpp"
#include "problem/error.hpp"
#include "problem/text.hpp"
#include "system/process.hpp"

namespace tw::profile {

std::string demangled(std::string_view symbol) {
  std::string name(symbol);
  if (!symbol.starts_with("_Z")) return name;
  // SYCL names a kernel by the type information of its name.
  const char* const mangled = name.c_str() + (symbol.starts_with("_ZTS") ? 4 : 0);
  const std::unique_ptr<char, void (*)(void*)> text(abi::__cxa_demangle(mangled, nullptr, nullptr, nullptr),
                                                    std::free);
  return text ? text.get() : name;
}

std::string describe_site(std::string_view module, std::string_view address) {
  const auto file_name = [](std::string_view path) { return path.substr(path.rfind('/') + 1); };
  if (module.empty()) return std::string(address);
  std::string place = fmt::format("{}+{}", file_name(module), address);
  const std::string answer =
      output_of({"addr2line", "-f", "-C", "-e", std::string(module), std::string(address)}).value_or("");
  const std::vector<std::string_view> lines = split(answer, '\n');
  if (lines.size() < 2 || lines[0] == "??") return place;
  const std::string_view line = file_name(lines[1].substr(0, lines[1].find(" (discriminator")));
  if (!line.ends_with(":?") && !line.ends_with(":0")) place = line;
  return fmt::format("{} ({})", lines[0], place);
}

std::optional<Problem> problem_named(std::string_view key) {
  try {
    return from_key(key);
  } catch (const Error&) {
    return std::nullopt;
  }
}

std::string command_line(const std::vector<std::string>& words) {
  constexpr std::string_view kPlain =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,:/@%";
  std::string line;
  for (const std::string& word : words) {
    if (!line.empty()) line += ' ';
    if (!word.empty() && word.find_first_not_of(kPlain) == std::string::npos) {
      line += word;
      continue;
    }
    line += '\'';
    for (const char letter : word) line += letter == '\'' ? "'\\''" : std::string(1, letter);
    line += '\'';
  }
  return line;
}

std::optional<std::string> output_of(const std::vector<std::string>& command) {
  try {
    Captured tool = capture({command, {{"LC_ALL", "C"}}});
    return tool.status.code == 0 ? std::optional(std::move(tool.output)) : std::nullopt;
  } catch (const Error&) {
    return std::nullopt;  // it is not installed
  }
}

}  // namespace tw::profile
