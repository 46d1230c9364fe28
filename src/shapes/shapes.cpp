#include "shapes/shapes.hpp"

#include <fmt/format.h>

#include "problem/text.hpp"
#include "shapes/formats.hpp"

namespace tw {
namespace formats {
namespace {

constexpr std::size_t kMaxPreambleBytes = 4 * kMiB;

/// The lines above the first that gives a format away: titles, comments, or another program's output.
struct Preamble {
  std::string text;  ///< Cut off after kMaxPreambleBytes.
  /// A commented header counts only if rows follow it. Above a config, it is just a comment.
  std::string commented_header;
  Index commented_header_line = 0;
  /// The likeliest cause, should no format fit.
  std::optional<ErrorAtLine> fault;

  void add(std::string_view line, Index number) {
    if (text.size() <= kMaxPreambleBytes) text.append(line).push_back('\n');
    if (line.starts_with('#')) {
      if (is_csv_header(line)) std::tie(commented_header, commented_header_line) = std::pair(line, number);
    } else if (!fault) {
      std::optional<std::string> cause = csv_header_fault(line);
      if (!cause && resembles_csv_row(line)) cause = "a header such as m,n,k must come before the first row";
      if (cause) fault.emplace(number, *cause);
    }
  }
};

void read_any_format(Source& source) {
  Lines& lines = source.lines;
  Preamble preamble;
  while (lines.next()) {
    const std::string_view line = lines.text();
    if (lines.number() == 1 && line.find('\0') != std::string_view::npos) {
      throw ErrorAtLine(0, "this is not UTF-8 text: from a spreadsheet, save it as \"CSV UTF-8\"");
    }
    if (is_tensile_key(line) && preamble.text.size() <= kMaxPreambleBytes) {
      lines.hold();
      return read_tensile(source, std::move(preamble.text));
    }
    if (is_report_line(preamble.text, line) && preamble.text.size() <= kMaxPreambleBytes) {
      lines.hold();
      return read_report(source, std::move(preamble.text));
    }
    if (is_log_record(line) || is_vendor_record(line)) {
      lines.hold();
      return is_log_record(line) ? read_log(source) : read_vendor_log(source);
    }
    if (!line.starts_with('#') && is_csv_header(line)) {
      if (preamble.fault) source.ignore("the lines above the header");
      return read_csv(source, line, lines.number());
    }
    if (preamble.commented_header_line > 0 && resembles_csv_row(line)) {
      lines.hold();
      return read_csv(source, preamble.commented_header, preamble.commented_header_line);
    }
    preamble.add(line, lines.number());
  }
  if (preamble.fault) throw ErrorAtLine(*preamble.fault);
  if (trimmed(preamble.text).empty()) return;
  throw ErrorAtLine(
      0,
      "no format fits: expected a CSV with the columns m,n,k, a Tensile config or logic file, a "
      "log or report of Tilewright, or a log of rocBLAS, hipBLASLt or TunableOp");
}

void read_one_file(const std::string& path, ShapeSet& shapes, const Warn& warn) {
  Source source{Lines(path), shapes};
  const std::string file = path == "-" ? "standard input" : path;
  try {
    read_any_format(source);
  } catch (const Error& error) {
    const auto* placed = dynamic_cast<const ErrorAtLine*>(&error);
    const Index line = placed != nullptr ? placed->line() : source.lines.number();
    fail(TW_INVALID_ARGUMENT, "{}{}: {}", file, line > 0 ? fmt::format(":{}", line) : "", error.what());
  }
  if (!source.ignored.empty() && warn)
    warn(fmt::format("{}: ignored {}", file, fmt::join(source.ignored, ", ")));
}

}  // namespace
}  // namespace formats

std::vector<Shape> read_shapes(const std::vector<std::string>& paths, const Warn& warn) {
  require(!paths.empty(), "name a file of shapes, or - for standard input");
  formats::ShapeSet set;
  for (const std::string& path : paths) formats::read_one_file(path, set, warn);
  std::vector<Shape> all = set.take();
  require(!all.empty(), "there are no problems in {}", fmt::join(paths, ", "));
  return all;
}

}  // namespace tw
