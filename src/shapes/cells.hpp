#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

// The syntax of CSV, as spreadsheets write it and people type it.
namespace tw::formats {

/// Unquoted and trimmed cells, or nothing while a quote is still open. A run of spaces is one separator.
std::optional<std::vector<std::string>> split_cells(std::string_view record, char separator);

/// `1024` for a whole number in a spreadsheet's dress, such as `1,024` or `1024.0`. Any other text comes back
/// as it is. Throws an Error that names `column` where the number can be read in two ways.
std::string plain_number(const std::string& cell, char separator, std::string_view column);

/// A cell that a spreadsheet shows as this text and never runs as a formula, and the way back.
std::string to_text_cell(std::string_view text);
std::string_view from_text_cell(std::string_view cell);

}  // namespace tw::formats
