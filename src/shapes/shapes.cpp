#include "shapes/shapes.hpp"

#include <fmt/format.h>

#include "problem/text.hpp"
#include "shapes/formats.hpp"

namespace tw {
namespace formats {
namespace {

/// Passes over titles and other programs' output, up to the first line that gives a format away.
void read_any_format(Source& source) {
  std::optional<ErrorAtLine> csv_fault;
  bool blank = true;
  while (source.lines.next()) {
    const std::string_view line = source.lines.text();
    if (source.lines.number() == 1 && line.find('\0') != std::string_view::npos) {
      throw ErrorAtLine(0, "this is not UTF-8 text: from a spreadsheet, save it as \"CSV UTF-8\"");
    }
    if (is_log_record(line)) return read_log(source);
    if (is_csv_header(line)) {
      if (csv_fault) source.ignore("the lines above the header");
      return read_csv(source);
    }
    blank = blank && trimmed(line).empty();
    if (csv_fault) continue;
    std::optional<std::string> fault = csv_header_fault(line);
    if (!fault && resembles_csv_row(line)) fault = "a header such as m,n,k must come before the first row";
    if (fault) csv_fault.emplace(source.lines.number(), *fault);
  }
  if (csv_fault) throw ErrorAtLine(*csv_fault);
  if (!blank) {
    throw ErrorAtLine(0, "no format fits: expected a CSV with the columns m,n,k, or a Tilewright log");
  }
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
