#include <algorithm>

#include "problem/json.hpp"
#include "problem/text.hpp"
#include "shapes/formats.hpp"

// The JSON lines that TILEWRIGHT_LOG collects.
namespace tw::formats {
namespace {

/// Records are flat, and copying or printing a deeply nested value would overflow the stack.
bool refuse_deep_nesting(int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
  require(depth < 16, "the line nests too deeply");
  return true;
}

std::optional<Record> parse_log_record(Source& source, std::string_view line) {
  const Json object = Json::parse(line, refuse_deep_nesting, false);
  if (object.is_discarded() && source.lines.unfinished()) {
    source.ignore("the last line, which is cut short");
    return std::nullopt;
  }
  require(object.is_object(), "the line is not a JSON object");
  Record record{.problem = kWithoutSizes};
  for (const auto& [key, value] : object.items()) {
    if (value.is_null() || key == "kernel" || key == "reason" || key == "compiled") continue;
    const std::string text = value.is_string() ? value.get<std::string>() : value.dump();
    if (key == "group") {
      record.group = trimmed(text);
    } else if (std::ranges::find(column_names(), key) != column_names().end()) {
      set_column(record.problem, key, text);
    } else {
      source.ignore(fmt::format("key '{}'", key));
    }
  }
  require_sizes(record.problem);
  return record;
}

}  // namespace

bool is_log_record(std::string_view line) {
  return trimmed(line).starts_with('{') && line.find("\"n\"") != std::string_view::npos;
}

void read_log(Source& source) {
  read_records(source, [&](std::string_view line) { return parse_log_record(source, line); });
}

}  // namespace tw::formats
