#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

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

/// Writes a whole file; `-` is standard output. Throws an Error that names the file.
void write_file(const std::string& path, const std::string& contents);

/// Prints `text`, and writes `json` where `--json` asks. With `--json -`, the text goes to standard error.
void report(const std::string& text, const nlohmann::ordered_json& json, const std::string& json_path);

/// One line on standard error.
void warn(const std::string& message);

}  // namespace tw::cli
