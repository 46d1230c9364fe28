#include "profiled.hpp"

#include <algorithm>
#include <cmath>

namespace tw::test {
namespace {

using Track = std::pair<Index, Index>;
using Slice = std::pair<Index, Index>;

Index nanoseconds_in(const Json& event, const char* field) {
  return std::llround(event.at(field).get<double>() * 1000);
}

void expect_nested(std::vector<Slice>& slices) {
  std::ranges::sort(slices, {}, [](const Slice& slice) { return Slice(slice.first, -slice.second); });
  std::vector<Index> open;
  for (const auto& [begin, end] : slices) {
    while (!open.empty() && open.back() <= begin) open.pop_back();
    ASSERT_TRUE(begin >= 0 && end >= begin && (open.empty() || end <= open.back())) << begin << " to " << end;
    open.push_back(end);
  }
}

}  // namespace

void expect_valid_trace(const Json& trace) {
  std::map<Track, std::vector<Slice>> tracks;
  std::map<Index, std::vector<std::pair<Track, Index>>> arrows;
  for (const Json& event : trace.at("traceEvents")) {
    ASSERT_TRUE(event.at("name").is_string() && event.at("cat").is_string());
    const std::string phase = event.at("ph");
    const Track track(event.at("pid"), event.at("tid"));
    const Index time = nanoseconds_in(event, "ts");
    if (phase == "X") {
      tracks[track].emplace_back(time, time + nanoseconds_in(event, "dur"));
    } else if (phase == "s" || phase == "f") {
      auto& ends = arrows[event.at("id")];
      ASSERT_EQ(ends.size(), phase == "s" ? 0U : 1U);
      ends.emplace_back(track, time);
    } else if (phase == "M") {
      ASSERT_TRUE(event.at("args").at("name").is_string());
    } else if (phase == "C") {
      ASSERT_TRUE(event.at("args").at("value").is_number());
    } else {
      ASSERT_TRUE((phase == "b" || phase == "e") && event.at("id").is_number()) << phase;
    }
  }
  for (auto& [track, slices] : tracks) expect_nested(slices);
  for (const auto& [id, ends] : arrows) {
    ASSERT_EQ(ends.size(), 2U);
    ASSERT_LE(ends[0].second, ends[1].second);
    for (const auto& [track, time] : ends) {
      const std::vector<Slice>& slices = tracks[track];
      const auto after = std::ranges::upper_bound(slices, time, {}, &Slice::first);
      ASSERT_TRUE(std::any_of(std::make_reverse_iterator(after), slices.rend(),
                              [time = time](const Slice& slice) { return time <= slice.second; }))
          << "arrow " << id;
    }
  }
}

Profiled::Profiled(Words flags, const Words& program, Variables variables) {
  const TemporaryFolder folder;
  const std::string report_path = folder.path() / "report.json";
  const std::string trace_path = folder.path() / "trace.json";
  flags.insert(flags.begin(), {"profile", "--json", report_path, "--trace", trace_path});
  flags.emplace_back("--");
  flags.insert(flags.end(), program.begin(), program.end());
  variables["ASAN_OPTIONS"] = "detect_leaks=0";  // the subjects leave their handles to the end of the process
  static_cast<Outcome&>(*this) = run_tilewright(flags, variables);
  SCOPED_TRACE(err);
  report = Json::parse(read_file(report_path));
  trace = Json::parse(read_file(trace_path));
  expect_valid_trace(trace);
}

const Json& Profiled::row(const std::string& section, const std::string& value,
                          const std::string& column) const {
  for (const Json& each : report.at(section)) {
    if (each.at(column) == value) return each;
  }
  throw std::runtime_error("no " + value + " in " + section + " of:\n" + err);
}

std::size_t Profiled::events(const std::string& category, const std::string& phase) const {
  std::size_t count = 0;
  for (const Json& event : trace.at("traceEvents"))
    count += event.at("cat") == category && event.at("ph") == phase;
  return count;
}

bool Profiled::notes(const std::string& words) const { return mentions(report.at("notices").dump(), words); }

}  // namespace tw::test
