#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "problem/columns.hpp"
#include "problem/text.hpp"
#include "shapes/cells.hpp"
#include "shapes/formats.hpp"
#include "shapes/spelling.hpp"

namespace tw {
namespace formats {
namespace {

constexpr std::string_view kSeparators = ",;\t ";
constexpr std::string_view kDigits = "0123456789";
constexpr std::size_t kMaxHeaderBytes = 64 * kKiB;
constexpr int kMaxLinesInRow = 100;

struct CsvHeader {
  char separator = ',';
  std::vector<std::string> headings;      ///< As written.
  std::vector<std::string_view> columns;  ///< Our names; empty for a heading that is not ours.

  bool has(std::string_view column) const { return std::ranges::find(columns, column) != columns.end(); }
  Index known() const { return std::ssize(columns) - std::ranges::count(columns, ""); }

  /// A file that names its operations may hold only ones that lack m or k.
  std::string_view missing() const {
    if (!has("n")) return "n";
    if (has("op")) return "";
    if (!has("m")) return "m";
    return has("k") ? "" : "k";
  }
};

/// The line as a header, split at whichever separator reveals the most columns.
CsvHeader parse_header(std::string_view line) {
  CsvHeader best;
  if (line.size() > kMaxHeaderBytes) return best;
  for (const char separator : kSeparators) {
    CsvHeader header{separator, split_cells(line, separator).value_or(std::vector<std::string>{})};
    while (!header.headings.empty() && header.headings.back().empty()) header.headings.pop_back();
    for (const std::string& heading : header.headings)
      header.columns.push_back(column_named(heading).value_or(""));
    // In the tables of rocblas-bench and hipblaslt-bench, `d_type` is D's and not a dtype.
    const auto d_type = std::ranges::find(header.headings, "d_type");
    if (d_type != header.headings.end() && std::ranges::count(header.headings, "a_type") > 0)
      header.columns[d_type - header.headings.begin()] = "out_type";
    const bool is_prose = separator == ' ' && header.has("");
    if (!is_prose && header.known() > best.known()) best = std::move(header);
  }
  return best;
}

bool is_label(std::string_view column) { return column.empty() || column == "group"; }

/// `Total` and `Sum (all layers)`, but not `total_attn`.
bool says_total(std::string_view label) {
  const std::string word = letters_and_digits(label.substr(0, label.find_first_of(" (:")));
  return word == "total" || word == "totals" || word == "sum" || letters_and_digits(label) == "grandtotal";
}

bool fits_column(std::string_view column, std::string_view text) {
  if (column == "nrhs") return false;  // `rhs` is no slip: it often describes an operand
  try {
    Problem unused;
    if (column != "group" && column != "calls") set_spelled_column(unused, column, text);
    return true;
  } catch (const Error&) {
    return false;
  }
}

/// Whether it solves with the factors of an m x m matrix, for n right-hand sides.
bool is_lapack_solve(const Operation& operation) {
  return operation.has(Slot::b) && operation.has(Field::m) && !operation.has(Field::k) &&
         !operation.has(Field::side);
}

/// Whether it turns k reflectors into the columns of Q, as a rule one for each.
bool forms_reflectors_product(const Operation& operation) {
  return operation.has(Field::m) && operation.has(Field::k) && operation.has(Slot::x) &&
         !operation.has(Slot::b);
}

/// LAPACK calls a matrix's order n, and a solve's right-hand sides nrhs.
void adopt_lapack_sizes(Problem& problem, std::optional<Index> nrhs) {
  const Operation& operation = operation_of(problem.op);
  if (problem.k < 0 && forms_reflectors_product(operation)) problem.k = problem.n;
  if (!is_lapack_solve(operation)) {
    if (problem.m < 0 && operation.has(Slot::pivots)) problem.m = problem.n;
  } else if (nrhs) {
    require(problem.m < 0 || problem.n < 0 || problem.n == problem.m || problem.n == *nrhs,
            "n is {}, which is neither the order m ({}) nor nrhs ({})", problem.n, problem.m, *nrhs);
    if (problem.m < 0) problem.m = problem.n;
    problem.n = *nrhs;
  } else {
    require(problem.m >= 0, "{} needs its order and its right-hand sides: give m and n, or n and nrhs",
            name(problem.op));
  }
}

class CsvReader {
 public:
  CsvReader(Source& source, std::string_view header, Index line) : source_(source) {
    start_table(header, line);
  }

  void read() {
    while (source_.lines.next()) {
      const std::string_view line = trimmed(source_.lines.text());
      if (is_comment(line) || line.find_first_not_of(",;\t \"`") == std::string_view::npos) continue;
      if (line.find_first_of(kDigits) == std::string_view::npos && is_csv_header(line)) {
        start_table(line, source_.lines.number());  // files joined end to end
      } else {
        add_row(read_cells());
      }
    }
  }

 private:
  void start_table(std::string_view header, Index line) {
    header_ = parse_header(header);
    header_line_ = line;
    sums_ = {};
    suspects_.clear();
    for (std::size_t i = 0; i < header_.columns.size(); ++i) {
      const std::string_view column = header_.columns[i];
      require(column.empty() || std::ranges::count(header_.columns, column) == 1,
              "the header has the column {} twice", column);
      if (!column.empty()) continue;
      for (const std::string_view meant : columns_resembling(header_.headings[i])) {
        if (!header_.has(meant)) suspects_.try_emplace(i, meant);
      }
    }
  }

  /// `#1 layer,1,2,3` is a row with a numbered label. `#layer,1,2,3` is a row that was commented out, but it
  /// could be one with such a label, so it is named in the warning.
  bool is_comment(std::string_view line) {
    if (!line.starts_with('#')) return false;
    if (line.size() > kMaxRecordBytes) return true;
    std::vector<std::string> cells =
        split_cells(source_.lines.text(), header_.separator).value_or(std::vector<std::string>{});
    while (cells.size() > header_.columns.size() && cells.back().empty()) cells.pop_back();
    if (cells.size() != header_.columns.size()) return true;
    const auto first = std::ranges::find_if_not(cells, &std::string::empty);
    const std::string& n = cells[std::ranges::find(header_.columns, "n") - header_.columns.begin()];
    if (!is_label(header_.columns[first - cells.begin()]) || n.find_first_of(kDigits) != 0) return true;
    if (first->find_first_of(kDigits) == 1) return false;
    source_.ignore(
        fmt::format("line {} as a comment (quote a label that starts with #)", source_.lines.number()));
    return true;
  }

  std::vector<std::string> read_cells() {
    const Index first_line = source_.lines.number();
    std::string record(source_.lines.text());
    for (int lines = 1;; ++lines) {
      if (record.size() > kMaxRecordBytes) throw ErrorAtLine(first_line, "the row is longer than 1 MiB");
      if (auto cells = split_cells(record, header_.separator)) return std::move(*cells);
      if (lines == kMaxLinesInRow || !source_.lines.next())
        throw ErrorAtLine(first_line, "a quote is never closed");
      record.append("\n").append(source_.lines.text());
    }
  }

  void add_row(std::vector<std::string> cells) {
    const std::size_t width = header_.columns.size();
    while (cells.size() > width && cells.back().empty()) cells.pop_back();
    require(cells.size() == width, "the row has {} cells, but the header on line {} has {}", cells.size(),
            header_line_, width);
    Problem problem = kWithoutSizes;
    std::string_view group;
    Index calls = 0;
    std::optional<Index> nrhs;
    std::optional<Type> routine_type;
    bool has_type = false;
    bool is_labelled_total = false;
    for (std::size_t i = 0; i < width; ++i) {
      const std::string_view column = header_.columns[i];
      if (cells[i].empty()) continue;
      is_labelled_total |= is_label(column) && says_total(cells[i]);
      if (column.empty()) {
        skip_cell(i, cells[i]);
      } else if (column == "group") {
        group = from_text_cell(cells[i]);
      } else if (column == "op") {
        routine_type = type_of_routine(cells[i]);
        set_spelled_column(problem, column, std::string_view(cells[i]).substr(routine_type ? 1 : 0));
      } else if (const std::string text = plain_number(cells[i], header_.separator, column);
                 column == "calls") {
        calls = parse_count(text, column);
      } else if (column == "nrhs") {
        nrhs = parse_count(text, column);
      } else {
        set_spelled_column(problem, column, text);
        has_type |= column == "type";
      }
    }
    if (routine_type) {
      require(!has_type || problem.type == *routine_type, "type is {}, but the first letter of op means {}",
              name(problem.type), name(*routine_type));
      problem.type = *routine_type;
    }
    if (nrhs > 0 && !is_lapack_solve(operation_of(problem.op))) source_.ignore("nrhs where op has none");
    adopt_lapack_sizes(problem, nrhs);
    require_sizes(problem);
    std::array sizes = {problem.m, problem.n, problem.k};
    for (Index& size : sizes) size = std::max<Index>(size, 0);
    if (is_labelled_total && sizes == sums_) return source_.ignore("the row of totals");
    for (std::size_t i = 0; i < sizes.size(); ++i) sums_[i] += std::min(sizes[i], kMaxSize);
    source_.shapes.add_calls(source_.shapes.add(problem, group), calls);
  }

  /// A heading that is nearly ours, above values that would suit it, is a typing error.
  void skip_cell(std::size_t i, std::string_view text) {
    const std::string& heading = header_.headings[i];
    if (const auto suspect = suspects_.find(i); suspect != suspects_.end()) {
      if (fits_column(suspect->second, text)) {
        throw ErrorAtLine(header_line_,
                          fmt::format("there is no column '{}': did you mean {}?", heading, suspect->second));
      }
      suspects_.erase(suspect);
    }
    source_.ignore(heading.empty() ? fmt::format("column {}", i + 1) : fmt::format("column '{}'", heading));
  }

  Source& source_;
  CsvHeader header_;
  Index header_line_ = 0;
  std::array<Index, 3> sums_{};                       ///< Of m, n and k in the rows so far.
  std::map<std::size_t, std::string_view> suspects_;  ///< The column that an unknown heading resembles.
};

}  // namespace

bool is_csv_header(std::string_view line) { return parse_header(line).missing().empty(); }

std::optional<std::string> csv_header_fault(std::string_view line) {
  const CsvHeader header = parse_header(line);
  if (header.known() < 2 || header.missing().empty()) return std::nullopt;
  return fmt::format("the header has no column {} (it has: {})", header.missing(),
                     fmt::join(header.headings, ", "));
}

bool resembles_csv_row(std::string_view line) {
  return !line.starts_with('#') && line.size() <= kMaxRecordBytes &&
         std::ranges::any_of(kSeparators.substr(0, 3), [&](char separator) {
           const auto is_number = [](std::string_view cell) {
             return parse_integer(trimmed(cell)).has_value();
           };
           return std::ranges::count_if(split(line, separator), is_number) >= 3;
         });
}

void read_csv(Source& source, std::string_view header, Index header_line) {
  CsvReader(source, header, header_line).read();
}

}  // namespace formats

std::string to_csv(const std::vector<Shape>& shapes) {
  std::set<std::string_view> needed(column_names().begin(), column_names().begin() + kMainColumns);
  for (const Shape& shape : shapes) {
    for (const Column& column : to_columns(shape.problem)) needed.insert(column.name);
  }
  std::vector<std::string_view> header(column_names().begin(), column_names().end());
  std::erase_if(header, [&](std::string_view column) { return !needed.contains(column); });
  const bool counted = std::ranges::any_of(shapes, [](const Shape& shape) { return shape.calls != 1; });

  std::string text = fmt::format("group,{}{}\n", fmt::join(header, ","), counted ? ",calls" : "");
  for (const Shape& shape : shapes) {
    const std::vector<Column> columns = to_columns(shape.problem);
    auto column = columns.begin();
    text += formats::to_text_cell(shape.group);
    for (const std::string_view heading : header) {
      text += ',';
      if (column != columns.end() && column->name == heading) text += (column++)->text();
    }
    text += counted ? fmt::format(",{}\n", shape.calls) : "\n";
  }
  return text;
}

}  // namespace tw
