#include <algorithm>

#include "problem/json.hpp"
#include "problem/text.hpp"
#include "shapes/formats.hpp"

// The JSON lines that TILEWRIGHT_LOG collects.
namespace tw::formats {
namespace {

/// A program repeats a few calls many times, so most lines need no parsing.
constexpr std::size_t kMaxRememberedBytes = 16 * kMiB;

std::size_t add_log_record(Source& source, const Json& record) {
  require(record.is_object(), "the line is not a JSON object");
  Problem problem;
  std::string group;
  for (const auto& [key, value] : record.items()) {
    if (value.is_null() || key == "kernel" || key == "reason" || key == "compiled") continue;
    const std::string text = value.is_string()      ? value.get<std::string>()
                             : value.is_primitive() ? value.dump()
                                                    : "...";
    if (key == "group") {
      group = text;
    } else if (std::ranges::find(column_names(), key) != column_names().end()) {
      set_column(problem, key, text);
    } else {
      source.ignore(fmt::format("key '{}'", key));
    }
  }
  const auto given = [&](const char* size) { return record.contains(size) && !record[size].is_null(); };
  const Signature has = signature_of(problem.op);
  require(given("m") || !has.m, "m is missing");
  require(given("n"), "n is missing");
  require(given("k") || !has.k, "k is missing");
  return source.shapes.add(problem, group);
}

/// Records are flat, and copying or printing a deeply nested value would overflow the stack.
Json parse_flat(const std::string& line) {
  return Json::parse(
      line,
      [](int depth, Json::parse_event_t, Json&) {
        require(depth < 16, "the line nests too deeply");
        return true;
      },
      false);
}

}  // namespace

bool is_log_record(std::string_view line) {
  return trimmed(line).starts_with('{') && line.find("\"n\"") != std::string_view::npos;
}

void read_log(Source& source) {
  std::unordered_map<std::string, std::size_t> places;
  std::size_t remembered_bytes = 0;
  std::string line;
  do {
    line = trimmed(source.lines.text());
    if (line.empty()) continue;
    auto known = places.find(line);
    if (known == places.end()) {
      const Json record = parse_flat(line);
      if (record.is_discarded() && source.lines.unfinished()) {
        source.ignore("the last line, which is cut short");
        return;
      }
      if ((remembered_bytes += line.size()) > kMaxRememberedBytes) {
        places.clear();
        remembered_bytes = line.size();
      }
      known = places.emplace(line, add_log_record(source, record)).first;
    }
    source.shapes.add_calls(known->second, 1);
  } while (source.lines.next());
}

}  // namespace tw::formats
