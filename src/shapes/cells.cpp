#include "shapes/cells.hpp"

#include <algorithm>

#include "problem/error.hpp"
#include "problem/text.hpp"
#include "shapes/spelling.hpp"

namespace tw::formats {
namespace {

/// Spreadsheets pad cells and group digits with these.
std::string with_plain_spaces(std::string_view text) {
  std::string plain;
  for (const char c : text) {
    plain += c;
    for (const std::string_view space : {"\u00A0", "\u202F"}) {
      if (c == space.back() && plain.ends_with(space))
        plain.replace(plain.size() - space.size(), space.size(), " ");
    }
  }
  return plain;
}

bool is_digits(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

bool is_grouped_in_threes(const std::vector<std::string_view>& groups) {
  return groups.size() > 1 && groups[0].size() <= 3 && !groups[0].starts_with('0') &&
         std::ranges::all_of(groups, is_digits) &&
         std::all_of(groups.begin() + 1, groups.end(), [](auto group) { return group.size() == 3; });
}

/// `2.56E+02` or `1e6`. A spreadsheet rounds what it shows, so `1.02E+03` may have been 1024.
std::optional<std::string> without_exponent(std::string_view number, std::string_view column) {
  const std::size_t mark = number.find_first_of("eE");
  if (mark == std::string_view::npos) return std::nullopt;
  const std::string_view mantissa = number.substr(0, mark);
  const std::size_t point = std::min(mantissa.find_first_of(".,"), mark);
  std::string fraction(mantissa.substr(std::min(point + 1, mark)));
  const Index exponent =
      parse_integer(number.substr(mark + (number.substr(mark + 1).starts_with('+') ? 2 : 1))).value_or(-1);
  if (!is_digits(mantissa.substr(0, point)) || exponent < 0 || exponent > 18) return std::nullopt;
  if (fraction.find_first_not_of('0', exponent) != std::string::npos) return std::nullopt;
  require(fraction.empty() || std::ssize(fraction) >= exponent,
          "{} is '{}', which may be rounded: write every digit", column, number);
  fraction.resize(exponent, '0');
  return std::string(mantissa.substr(0, point)) + fraction;
}

/// A leading apostrophe is how a spreadsheet is told that a cell is text.
bool needs_apostrophe(std::string_view text) {
  const std::size_t first = text.find_first_not_of('\'');
  return first != std::string_view::npos && text.find_first_of("=+-@") == first;
}

}  // namespace

std::optional<std::vector<std::string>> split_cells(std::string_view record, char separator) {
  if (separator == ' ') record = trimmed(record);
  std::vector<std::string> cells(1);
  bool quoted = false;
  bool is_blank = true;  // the last cell, so far
  for (std::size_t i = 0; i < record.size(); ++i) {
    const char c = record[i];
    if (quoted && record.substr(i).starts_with("\"\"")) {
      cells.back() += record[i++];
      is_blank = false;
    } else if (c == '"' && (quoted || is_blank)) {
      quoted = !quoted;
    } else if (quoted || c != separator) {
      cells.back() += c;
      is_blank = is_blank && trimmed({&c, 1}).empty();
    } else if (separator != ' ' || record[i - 1] != ' ') {
      cells.emplace_back();
      is_blank = true;
    }
  }
  if (quoted) return std::nullopt;
  for (std::string& cell : cells) cell = trimmed(with_plain_spaces(cell));
  return cells;
}

std::string plain_number(const std::string& cell, char separator, std::string_view column) {
  if (is_digits(cell)) return cell;
  std::string_view number = cell;
  if (number.starts_with('+') || number.starts_with('\'')) number.remove_prefix(1);
  if (const std::optional<std::string> digits = without_exponent(number, column)) return *digits;
  const std::size_t point = number.find_last_of(".,");
  if (point != std::string_view::npos && number.find_first_not_of('0', point + 1) == std::string_view::npos &&
      !is_grouped_in_threes(split(number, number[point]))) {
    number = number.substr(0, point);
  }
  for (const char mark : {',', '.', ' ', '\'', '_'}) {
    const std::vector<std::string_view> groups = split(number, mark);
    if (!is_grouped_in_threes(groups)) continue;
    std::string digits(number);
    std::erase(digits, mark);
    const bool may_be_decimal = groups.size() == 2 && (mark == '.' || (mark == ',' && separator != ','));
    require(!may_be_decimal, "{} is '{}', where '{}' may mark decimals or thousands: write {} or {}", column,
            cell, mark, groups[0], digits);
    return digits;
  }
  return is_digits(number) ? std::string(number) : cell;
}

std::string to_text_cell(std::string_view text) {
  std::string cell = needs_apostrophe(text) ? "'" : "";
  for (const char c : text) cell.append(c == '"' ? 2 : 1, c);
  return cell.find_first_of(",;\"#\t\r\n") == std::string::npos ? cell : '"' + cell + '"';
}

std::string_view from_text_cell(std::string_view cell) {
  return cell.starts_with('\'') && needs_apostrophe(cell) ? cell.substr(1) : cell;
}

}  // namespace tw::formats
