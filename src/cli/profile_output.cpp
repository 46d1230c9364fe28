#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "cli/output.hpp"
#include "cli/profile.hpp"
#include "problem/text.hpp"

namespace tw::cli {
namespace {

constexpr std::size_t kHottestRows = 10;
constexpr std::size_t kLongestShownName = 100;

std::string cell_text(const profile::Cell& cell, bool whole) {
  if (const auto* count = std::get_if<std::int64_t>(&cell)) return std::to_string(*count);
  if (const auto* number = std::get_if<double>(&cell)) {
    if (!std::isfinite(*number)) return "-";
    return *number != 0 && std::abs(*number) < 1 ? fmt::format("{:.2g}", *number)
                                                 : fmt::format("{:.1f}", *number);
  }
  const auto* text = std::get_if<std::string>(&cell);
  if (text == nullptr) return "-";
  if (whole || text->size() <= kLongestShownName) return printable(*text);
  std::size_t end = kLongestShownName - 3;
  while (end > 0 && ((*text)[end] & 0xc0) == 0x80) --end;  // not inside a UTF-8 character
  return printable(text->substr(0, end)) + "...";
}

}  // namespace

std::string printable(std::string_view text) {
  std::string shown;
  for (const unsigned char letter : text) {
    if ((letter < ' ' && letter != '\t') || letter == 0x7f) {
      shown += fmt::format("\\x{:02x}", letter);
    } else {
      shown += static_cast<char>(letter);
    }
  }
  return shown;
}

std::string section_text(const profile::Section& section, bool whole) {
  if (section.rows.empty()) return "";
  std::vector<std::string> header = section.columns;
  for (std::string& column : header) std::ranges::replace(column, '_', ' ');
  const bool has_listings = header.back() == "listing";
  if (has_listings) header.pop_back();

  Table table(header);
  std::string listings;
  const std::size_t shown =
      whole || !section.ranked ? section.rows.size() : std::min(section.rows.size(), kHottestRows);
  for (std::size_t i = 0; i < shown; ++i) {
    const std::vector<profile::Cell>& row = section.rows[i];
    std::vector<std::string> cells(header.size());
    for (std::size_t j = 0; j < cells.size(); ++j) cells[j] = cell_text(row[j], whole);
    if (has_listings) {
      listings += fmt::format("\n{}:\n", cells.back());
      for (const std::string_view line : split(std::get<std::string>(row.back()), '\n'))
        listings += printable(line) + '\n';
    }
    table.add(std::move(cells));
  }
  const std::size_t left = section.rows.size() - shown;
  return fmt::format("{}\n{}\n{}{}", listings, section.title, table.text(),
                     left > 0 ? fmt::format("and {} more; -v shows them\n", left) : "");
}

void JsonReport::begin_member(const std::string& key) {
  if (std::exchange(is_in_list_, false)) file_.write("]");
  file_.write(std::exchange(has_members_, true) ? ",\n  " : "{\n  ");
  file_.write(profile::json_text(key) + ": ");
}

void JsonReport::begin_item() { file_.write(std::exchange(has_items_, true) ? ",\n    " : "\n    "); }

void JsonReport::add(const std::string& key, const profile::Cell& value) {
  begin_member(key);
  file_.write(profile::json_text(value));
}

void JsonReport::add(const profile::Section& section) {
  begin_list(section.key);
  for (const std::vector<profile::Cell>& row : section.rows) add_row(section.columns, row);
}

void JsonReport::begin_list(const std::string& key) {
  begin_member(key);
  file_.write("[");
  is_in_list_ = true;
  has_items_ = false;
}

void JsonReport::add_item(const profile::Cell& value) {
  begin_item();
  file_.write(profile::json_text(value));
}

void JsonReport::add_row(const std::vector<std::string>& columns, const std::vector<profile::Cell>& row) {
  begin_item();
  for (std::size_t i = 0; i < columns.size(); ++i)
    file_.write(fmt::format("{}\"{}\": {}", i == 0 ? "{" : ", ", columns[i], profile::json_text(row[i])));
  file_.write("}");
}

void JsonReport::finish() {
  file_.write(is_in_list_ ? "]\n}\n" : "\n}\n");
  file_.finish();
}

}  // namespace tw::cli
