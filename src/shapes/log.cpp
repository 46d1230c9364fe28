#include <algorithm>
#include <istream>

#include "problem/json.hpp"
#include "problem/text.hpp"
#include "shapes/cells.hpp"
#include "shapes/formats.hpp"
#include "shapes/spelling.hpp"

// Our own JSON: the lines that TILEWRIGHT_LOG collects, and the reports that `--json` writes.
namespace tw::formats {
namespace {

constexpr Index kMaxReportBytes = 1024 * kMiB;

/// A record is small and nearly flat. Copying a deep value would overflow the stack, and a wide one is slow.
class RecordLimits {
 public:
  void count(int depth) {
    require(depth < 16, "the line nests too deeply");
    require(++events_ < 10'000, "the record has too many values");
  }

 private:
  Index events_ = 0;
};

Record record_of(Source& source, const Json& object) {
  Record record{.problem = kWithoutSizes};
  for (const auto& [key, value] : object.items()) {
    if (value.is_null() || key == "kernel" || key == "reason" || key == "compiled" || key == "hints")
      continue;
    const std::string text = value.is_string() ? value.get<std::string>() : value.dump();
    if (key == "group") {
      record.group = trimmed(text);
    } else if (key == "calls") {
      record.calls = parse_count(text, key);
    } else if (std::ranges::find(column_names(), key) != column_names().end()) {
      set_spelled_column(record.problem, key, plain_number(std::string(trimmed(text)), ',', key));
    } else {
      source.ignore(fmt::format("key '{}'", key));
    }
  }
  require_sizes(record.problem);
  return record;
}

std::vector<Record> parse_log_line(Source& source, std::string_view line) {
  RecordLimits limits;
  const auto keep = [&](int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
    limits.count(depth);
    return true;
  };
  const Json object = Json::parse(line, keep, false);
  if (object.is_discarded() && source.lines.unfinished()) {
    source.ignore("the last line, which is cut short");
    return {};
  }
  require(object.is_object(), "the line is not a JSON object");
  return {record_of(source, object)};
}

void add_result(Source& source, const Json& result) {
  require(result.is_object(), "a result is not a JSON object");
  const Record record = record_of(source, result);
  const std::size_t place = source.shapes.add(record.problem, record.group);
  source.shapes.add_calls(place, result.contains("calls") ? record.calls : 0);
  for (const Json& hint : result.value("hints", Json::array())) {
    require(hint.is_string(), "hints must be a list of text");
    split_assignments(hint.get<std::string>(), ',');  // refuses any other text
    source.shapes.add_hints(place, {hint.get<std::string>()});
  }
}

}  // namespace

bool is_log_record(std::string_view line) {
  return trimmed(line).starts_with('{') && line.find("\"n\"") != std::string_view::npos;
}

void read_log(Source& source) {
  read_records(source, [&](std::string_view line) { return parse_log_line(source, line); });
}

bool is_report_line(std::string_view text, std::string_view line) {
  return line.find("\"results\":") != std::string_view::npos &&
         trimmed(trimmed(text).empty() ? line : text).starts_with('{');
}

void read_report(Source& source, std::string text) {
  using Event = Json::parse_event_t;
  source.lines.limit_to(kMaxReportBytes);
  LineBuffer buffer(std::move(text), source.lines);
  std::istream stream(&buffer);
  bool is_in_results = false;
  RecordLimits limits;
  // Each result is taken as it ends and then dropped, so a report of any length takes little memory.
  const auto keep = [&](int depth, Event event, Json& value) {
    limits.count(depth);
    if (depth == 1 && event == Event::key) is_in_results = value == "results";
    if (depth != 2 || event == Event::key || event == Event::object_start || event == Event::array_start)
      return true;
    if (is_in_results) add_result(source, value);
    limits = {};
    return false;
  };
  require(!Json::parse(stream, keep, false).is_discarded(), "this is not valid JSON");
}

}  // namespace tw::formats
