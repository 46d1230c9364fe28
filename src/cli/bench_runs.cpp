#include <fmt/chrono.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <fstream>

#include "bench/compare.hpp"
#include "cli/bench.hpp"
#include "cli/output.hpp"
#include "problem/error.hpp"
#include "store/runs.hpp"

namespace tw::cli {
namespace {

/// `run` is a number in the store, else a file.
Json report_named(const std::string& run, const Common& common) {
  Index id = 0;
  const auto parsed = std::from_chars(run.data(), run.data() + run.size(), id);
  Json report;
  const auto is_shallow = [&](int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
    require(depth < 32, "{} nests too deeply to be a report", run);  // printing it would overflow the stack
    return true;
  };
  if (parsed.ec == std::errc() && parsed.ptr == run.data() + run.size()) {
    const std::optional<std::string> text = report_of_run(StoreFile(store_path(common.store)), id);
    require(text.has_value(), "the store has no run {}; see `tilewright bench --runs`", id);
    report = Json::parse(*text, is_shallow, false);
  } else {
    require(std::filesystem::exists(run) && !std::filesystem::is_directory(run),
            "{} is neither a run's number nor a file", run);
    report = Json::parse(std::ifstream(run), is_shallow, false);
  }
  const auto is_result = [](const Json& result) { return result.is_object() && result.contains("correct"); };
  require(report.is_object() && report["device"].is_string() && report["results"].is_array() &&
              std::all_of(report["results"].begin(), report["results"].end(), is_result),
          "{} is not a report that `bench --json` wrote", run);
  return report;
}

/// `count` runs, oldest first. Those not named are the store's last.
std::vector<std::string> chosen_runs(std::vector<std::string> named, std::size_t count,
                                     const Common& common) {
  require(named.size() <= count, "{} runs are named, but this takes {}", named.size(), count);
  if (named.size() == count) return named;
  const std::vector<BenchRun> runs = list_runs(StoreFile(store_path(common.store)));
  const std::size_t missing = count - named.size();
  require(runs.size() >= missing, "the store has too few runs for this: {}", runs.size());
  for (const BenchRun& run : std::span(runs).last(missing)) named.push_back(std::to_string(run.id));
  return named;
}

}  // namespace

void keep_bench_run(const DeviceInfo& device, const BenchOutcome& outcome, const Common& common) {
  try {
    const StoreFile file(store_path(common.store));
    if (file.path().empty()) return;
    utsname host{};
    uname(&host);
    const Index id =
        keep_run(file, {0, std::time(nullptr), host.nodename, TILEWRIGHT_VERSION, device.kind(),
                        outcome.title, outcome.report.dump(-1, ' ', false, Json::error_handler_t::replace)});
    if (common.verbose || isatty(STDERR_FILENO) != 0) warn(fmt::format("kept as run {}", id));
  } catch (const Error& error) {
    if (common.verbose || isatty(STDERR_FILENO) != 0)
      warn(fmt::format("this run is not kept: {}", error.what()));
  }
}

int list_bench_runs(const BenchFlags& flags, const Common& common) {
  Table table({"run", "finished (UTC)", "machine", "version", "device", "what"});
  Json runs = Json::array();
  for (const BenchRun& run : list_runs(StoreFile(store_path(common.store)))) {
    table.add({std::to_string(run.id), fmt::format("{:%F %T}", fmt::gmtime(run.finished_at)), run.machine,
               run.version, run.device, run.title});
    runs.push_back({{"id", run.id},
                    {"finished_at", run.finished_at},
                    {"machine", run.machine},
                    {"version", run.version},
                    {"device", run.device},
                    {"title", run.title}});
  }
  report(table.text(), {{"runs", runs}}, flags.json_path);
  return kDone;
}

int show_bench_run(const BenchFlags& flags, const Common& common) {
  const Json run = report_named(chosen_runs(flags.files, 1, common).front(), common);
  report("", run, flags.json_path);
  if (!flags.html_path.empty()) write_file(flags.html_path, report_page(run));
  return kDone;
}

int compare_bench_runs(const BenchFlags& flags, const Common& common) {
  const std::vector<std::string> runs = chosen_runs(flags.files, 2, common);
  const Json before = report_named(runs[0], common);
  const Json after = report_named(runs[1], common);
  const std::vector<Difference> differences =
      compare_reports(before, after, flags.threshold.value_or(2) / 100);
  const auto is_matched = [](const Difference& d) {
    return (d.old_us && d.new_us) || d.change == Change::broken;
  };
  require(std::ranges::any_of(differences, is_matched), "{} and {} timed nothing in common", runs[0],
          runs[1]);

  Table table({"what", "old us", "new us", "speed-up", "noise", "change"});
  Json results = Json::array();
  for (const Difference& d : differences) {
    const auto text = [](std::optional<double> us) { return us ? fmt::format("{:.1f}", *us) : "-"; };
    const auto json = [](std::optional<double> us) { return us ? Json(*us) : Json(); };
    const bool both = d.old_us && d.new_us;
    table.add({d.what, text(d.old_us), text(d.new_us),
               both ? fmt::format("{:.2f}", *d.old_us / *d.new_us) : "-",
               both ? fmt::format("{:.1f}%", 100 * d.noise) : "-", std::string(name(d.change))});
    results.push_back({{"what", d.what},
                       {"old_us", json(d.old_us)},
                       {"new_us", json(d.new_us)},
                       {"noise", d.noise},
                       {"change", name(d.change)}});
  }
  report(fmt::format("old: {} on {}\nnew: {} on {}\n{}", runs[0], before["device"].get<std::string>(),
                     runs[1], after["device"].get<std::string>(), table.text()),
         {{"old", runs[0]}, {"new", runs[1]}, {"results", results}}, flags.json_path);
  const auto is_worse = [](const Difference& d) {
    return d.change == Change::slower || d.change == Change::broken;
  };
  return flags.fail_if_slower && std::ranges::any_of(differences, is_worse) ? kFailed : kDone;
}

}  // namespace tw::cli
