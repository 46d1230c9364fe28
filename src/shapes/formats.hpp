#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "shapes/source.hpp"

// Each format has a test for the line that gives it away, and a reader that starts at that line.
namespace tw::formats {

bool is_csv_header(std::string_view line);
/// What keeps a line that names some columns from being a header, or nothing for any other line.
std::optional<std::string> csv_header_fault(std::string_view line);
/// Whether the line holds sizes, as opposed to a title.
bool resembles_csv_row(std::string_view line);
void read_csv(Source& source);

bool is_log_record(std::string_view line);
void read_log(Source& source);

}  // namespace tw::formats
