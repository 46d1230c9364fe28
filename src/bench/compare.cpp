#include "bench/compare.hpp"

#include <algorithm>
#include <map>

#include "measure/trial.hpp"
#include "problem/error.hpp"
#include "problem/json.hpp"

namespace tw {
namespace {

struct Reading {
  std::string key;
  std::string label;
  std::optional<Timing> timing;
  bool broken = false;
};

Reading reading_of(const Json& result) {
  Reading reading;
  if (result.contains("workload")) {
    for (const char* part : {"workload", "implementation", "size", "type"})
      reading.key += (reading.key.empty() ? "" : " ") + result.at(part).get<std::string>();
    reading.label = reading.key;
  } else {
    Problem problem;
    for (const std::string_view column : column_names()) {
      const Json value = result.value(std::string(column), Json());
      if (!value.is_null())
        set_column(problem, column, value.is_string() ? value.get<std::string>() : value.dump());
    }
    problem = normalized(problem);
    reading = {to_key(problem), describe(problem)};
  }
  if (!result.at("us").is_null()) {
    reading.timing = {result.at("us").get<double>(), result.value("spread", 0.0)};
    require(reading.timing->us > 0, "{} has a time of {} us", reading.label, reading.timing->us);
  }
  reading.broken = result.at("correct") == false || result.value("status", "") == "failed";
  return reading;
}

/// Of several kernels for one problem the fastest counts, and any that is wrong.
std::vector<Reading> readings_of(const Json& report) {
  std::vector<Reading> readings;
  try {
    for (const Json& result : report.at("results")) {
      const Reading next = reading_of(result);
      if (readings.empty() || readings.back().key != next.key) readings.push_back(next);
      Reading& kept = readings.back();
      if (next.timing && (!kept.timing || next.timing->us < kept.timing->us)) kept.timing = next.timing;
      kept.broken |= next.broken;
    }
  } catch (const Json::exception& error) {
    fail(TW_INVALID_ARGUMENT, "that is not a report of `bench`: {}", error.what());
  }
  return readings;
}

Difference difference_of(const Reading& before, const Reading& after, double threshold) {
  Difference difference{after.label};
  if (before.timing) difference.old_us = before.timing->us;
  if (after.timing) difference.new_us = after.timing->us;
  if (before.timing && after.timing) {
    difference.noise = std::max(before.timing->spread + after.timing->spread, threshold);
    if (after.timing->us > before.timing->us * (1 + difference.noise)) difference.change = Change::slower;
    if (before.timing->us > after.timing->us * (1 + difference.noise)) difference.change = Change::faster;
  } else if (before.timing || after.timing) {
    difference.change = after.timing ? Change::added : Change::removed;
  }
  if (after.broken) difference.change = Change::broken;
  return difference;
}

}  // namespace

std::string_view name(Change change) {
  constexpr std::array<std::string_view, 6> kChanges = {"same",   "faster", "slower",
                                                        "broken", "added",  "removed"};
  return kChanges[static_cast<std::size_t>(change)];
}

std::vector<Difference> compare_reports(const Json& old_report, const Json& new_report, double threshold) {
  std::map<std::string, Reading> unmatched;
  for (const Reading& reading : readings_of(old_report)) unmatched.emplace(reading.key, reading);
  std::vector<Difference> differences;
  for (const Reading& reading : readings_of(new_report)) {
    const auto earlier = unmatched.extract(reading.key);
    differences.push_back(difference_of(earlier ? earlier.mapped() : Reading{}, reading, threshold));
  }
  for (const auto& [key, reading] : unmatched)
    differences.push_back(difference_of(reading, {key, reading.label}, threshold));
  return differences;
}

}  // namespace tw
