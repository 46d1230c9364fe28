#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "system/output_file.hpp"

namespace tw::cli {

/// Text in aligned columns. Columns that hold only numbers are aligned to the right.
class Table {
 public:
  explicit Table(std::vector<std::string> header) : rows_{std::move(header)} {}
  void add(std::vector<std::string> row) { rows_.push_back(std::move(row)); }
  std::string text() const;

 private:
  std::vector<std::vector<std::string>> rows_;
};

/// Three digits and a unit: `840 us`, `12.5 ms`, `3.20 s`.
std::string format_duration(double us);
/// `0.4%`, `83%`.
std::string format_share(double share);

/// Prints a report for people. With `--json -`, it goes to standard error.
void print_report(const std::string& text, const std::string& json_path);
/// Also writes `json` where `--json` asks.
void report(const std::string& text, const nlohmann::ordered_json& json, const std::string& json_path);

/// Progress and summaries, on standard error. That they cannot be written fails nothing.
void tell(std::string_view text);
/// One line on standard error.
void warn(const std::string& message);

}  // namespace tw::cli
