#include "problem/text.hpp"

#include <algorithm>
#include <cctype>
#include <cstdlib>

#include "problem/error.hpp"

namespace tw {

std::string lowercase(std::string_view text) {
  std::string lower(text);
  std::ranges::transform(lower, lower.begin(), [](unsigned char c) { return std::tolower(c); });
  return lower;
}

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  const std::size_t first = text.find_first_not_of(kSpace);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(kSpace) - first + 1);
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  for (std::size_t start = 0; !text.empty() && start <= text.size();) {
    const std::size_t end = std::min(text.find(separator, start), text.size());
    pieces.push_back(text.substr(start, end - start));
    start = end + 1;
  }
  return pieces;
}

std::vector<std::pair<std::string_view, std::string_view>> split_assignments(std::string_view text,
                                                                             char separator) {
  std::vector<std::pair<std::string_view, std::string_view>> pairs;
  for (const std::string_view piece : split(text, separator)) {
    const std::size_t equals = piece.find('=');
    require(equals != std::string_view::npos, "'{}' should read name=value", piece);
    pairs.emplace_back(piece.substr(0, equals), piece.substr(equals + 1));
  }
  return pairs;
}

std::optional<std::string> environment(const char* variable) {
  const char* value = std::getenv(variable);
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

}  // namespace tw
