#include "cli/output.hpp"

#include <algorithm>
#include <cctype>

#include "problem/error.hpp"
#include "problem/json.hpp"

namespace tw::cli {

std::string Table::text() const {
  const std::size_t columns = rows_.front().size();
  std::vector<std::size_t> widths(columns);
  std::vector<bool> numeric(columns, true);
  for (const auto& row : rows_) {
    for (std::size_t i = 0; i < std::min(columns, row.size()); ++i) {
      widths[i] = std::max(widths[i], row[i].size());
      const bool is_number =
          row[i].empty() || row[i] == "-" || std::isdigit(static_cast<unsigned char>(row[i][0]));
      if (&row != &rows_.front() && !is_number) numeric[i] = false;
    }
  }
  std::string text;
  for (const auto& row : rows_) {
    for (std::size_t i = 0; i < std::min(columns, row.size()); ++i) {
      text += numeric[i] ? fmt::format("{:>{}}  ", row[i], widths[i])
                         : fmt::format("{:<{}}  ", row[i], widths[i]);
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

std::string format_duration(double us) {
  const auto [value, unit] = us < 999.5     ? std::pair(us, "us")
                             : us < 999'500 ? std::pair(us / 1e3, "ms")
                                            : std::pair(us / 1e6, "s");
  return fmt::format("{:.{}f} {}", value, value < 9.995 ? 2 : value < 99.95 ? 1 : 0, unit);
}

std::string format_share(double share) {
  return fmt::format("{:.{}f}%", 100 * share, share < 0.0995 ? 1 : 0);
}

void print_report(const std::string& text, const std::string& json_path) {
  if (json_path == "-") return tell(text);
  write_file("-", text);
}

void report(const std::string& text, const Json& json, const std::string& json_path) {
  // The file comes first, so that `| head` does not cost it.
  if (!json_path.empty())
    write_file(json_path, json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n');
  print_report(text, json_path);
}

void tell(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stderr); }

void warn(const std::string& message) { tell(fmt::format("tilewright: {}\n", message)); }

}  // namespace tw::cli
