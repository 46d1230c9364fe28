#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

namespace tw::profile {

using Cell = std::variant<std::monostate, std::int64_t, double, std::string>;

/// One table of a report, from which both its text and its JSON are made.
struct Section {
  std::string key;
  std::string title;
  std::vector<std::string> columns;
  std::vector<std::vector<Cell>> rows;
  bool ranked = true;  ///< The largest come first, and the text may leave off the rest.
};

}  // namespace tw::profile
