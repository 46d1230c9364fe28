#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace tw {

std::string lowercase(std::string_view text);
std::string_view trimmed(std::string_view text);
/// Keeps empty pieces; empty text has no pieces.
std::vector<std::string_view> split(std::string_view text, char separator);
/// `a=1,b=2` as pairs. Throws an Error for a piece without `=`.
std::vector<std::pair<std::string_view, std::string_view>> split_assignments(std::string_view text,
                                                                             char separator);

/// An environment variable, unless it is unset or empty.
std::optional<std::string> environment(const char* variable);

}  // namespace tw
