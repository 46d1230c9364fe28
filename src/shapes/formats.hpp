#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "problem/operation.hpp"
#include "shapes/source.hpp"

// Each format has a test for the line that gives it away, and a reader for the lines from there on.
namespace tw::formats {

/// A row or record starts as this, and must then give each size that its operation has.
constexpr Problem kWithoutSizes{.m = -1, .n = -1, .k = -1};

inline void require_sizes(Problem& problem) {
  const Operation& operation = operation_of(problem.op);
  // People write a vector's length in n, or as one row or one column.
  if (operation.has_only_vectors() && std::min(problem.m, problem.n) <= 1 && problem.n != 0)
    problem.m = problem.n = std::max(problem.m, problem.n);
  require(problem.m >= 0 || !operation.has(Field::m), "m is missing");
  require(problem.n >= 0, "n is missing");
  require(problem.k >= 0 || !operation.has(Field::k), "k is missing");
  require(operation.has(Field::m) || problem.m <= 0 || problem.m == problem.n,
          "m is {} and n is {}, but {} has {}", problem.m, problem.n, name(problem.op),
          operation.has_only_vectors() ? "one size" : "a square result");
}

bool is_csv_header(std::string_view line);
/// What keeps a line that names some columns from being a header, or nothing for any other line.
std::optional<std::string> csv_header_fault(std::string_view line);
/// Whether the line holds sizes, as opposed to a title.
bool resembles_csv_row(std::string_view line);
void read_csv(Source& source, std::string_view header, Index header_line);

bool is_log_record(std::string_view line);
void read_log(Source& source);

/// What `--json` writes. `text` is the file so far.
bool is_report_line(std::string_view text, std::string_view line);
void read_report(Source& source, std::string text);

/// rocBLAS, hipBLASLt and PyTorch's TunableOp.
bool is_vendor_record(std::string_view line);
void read_vendor_log(Source& source);

/// Benchmark configs and logic files.
bool is_tensile_key(std::string_view line);
/// `text` is the file so far.
void read_tensile(Source& source, std::string text);

}  // namespace tw::formats
