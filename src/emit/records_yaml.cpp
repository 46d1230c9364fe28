#include "emit/records_yaml.hpp"

#include <fmt/format.h>
#include <yaml-cpp/emitter.h>
#include <yaml-cpp/emittermanip.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <filesystem>
#include <map>
#include <set>

#include "problem/columns.hpp"
#include "shapes/yaml.hpp"

namespace tw {
namespace {

using formats::YamlNode;

constexpr const char* kFormatKey = "tilewright_store";
constexpr Index kFormatVersion = 1;
constexpr std::pair<const char*, std::string BenchRun::*> kRunTexts[] = {{"machine", &BenchRun::machine},
                                                                         {"version", &BenchRun::version},
                                                                         {"device", &BenchRun::device},
                                                                         {"title", &BenchRun::title}};

struct ProblemRecords {
  const WinnerRecord* winner = nullptr;
  std::vector<const Measurement*> measurements;
};

/// The shortest digits that read back as the same number.
void write_time(YAML::Emitter& out, const char* key, std::optional<double> us) {
  if (us) out << key << fmt::format("{}", *us);
}

void write_problem(YAML::Emitter& out, const std::string& problem, const ProblemRecords& records) {
  out << YAML::BeginMap << "problem" << problem;
  if (const WinnerRecord* winner = records.winner) {
    out << "winner" << YAML::BeginMap << "kernel" << winner->candidate;
    write_time(out, "us", winner->us);
    write_time(out, "untuned_us", winner->untuned_us);
    write_time(out, "vendor_us", winner->vendor_us);
    out << "fingerprint" << YAML::DoubleQuoted << winner->fingerprint << "at" << winner->measured_at
        << YAML::EndMap;
  }
  if (!records.measurements.empty()) {
    out << "measurements" << YAML::BeginSeq;
    for (const Measurement* one : records.measurements) {
      out << YAML::Flow << YAML::BeginMap << "kernel" << one->candidate << "outcome" << one->outcome;
      write_time(out, "us", one->us);
      if (!one->detail.empty()) out << "detail" << YAML::DoubleQuoted << one->detail;
      out << "fingerprint" << YAML::DoubleQuoted << one->fingerprint << "at" << one->measured_at
          << YAML::EndMap;
    }
    out << YAML::EndSeq;
  }
  out << YAML::EndMap;
}

/// The report is JSON on one line. It is cut after each result, and the pieces are joined again on import.
void write_run(YAML::Emitter& out, const BenchRun& run) {
  out << YAML::BeginMap << "finished_at" << run.finished_at;
  for (const auto& [key, text] : kRunTexts) out << key << YAML::DoubleQuoted << run.*text;
  out << "report" << YAML::BeginSeq;
  for (std::size_t start = 0; start < run.report.size();) {
    const std::size_t end = std::min(run.report.find("},{", start), run.report.size()) + 2;
    out << YAML::DoubleQuoted << run.report.substr(start, end - start);
    start = end;
  }
  out << YAML::EndSeq << YAML::EndMap;
}

/// A key that is mistyped or repeated would lose all that is under it.
void require_keys(const YamlNode& map, std::string_view what, std::initializer_list<std::string_view> known) {
  map.require(map.kind == YamlNode::Kind::map, "{} must be a map of names and values", what);
  std::set<std::string_view> seen;
  const bool may_override = map["<<"].kind != YamlNode::Kind::absent;
  for (std::size_t i = 0; i < map.children.size(); i += 2) {
    const YamlNode& key = *map.children[i];
    key.require(key.text == "<<" || std::ranges::count(known, key.text) > 0, "{} has no key '{}'; it has: {}",
                what, key.text, fmt::join(known, ", "));
    key.require(seen.insert(key.text).second || may_override, "{} has '{}' twice", what, key.text);
  }
}

std::string optional_text_at(const YamlNode& map, std::string_view key) {
  map[key].require(map[key].children.empty(), "'{}' must be text", key);
  return map[key].text;
}

std::string text_at(const YamlNode& map, std::string_view key) {
  std::string text = optional_text_at(map, key);
  map.require(!text.empty(), "'{}' is missing", key);
  return text;
}

std::optional<double> time_at(const YamlNode& map, std::string_view key) {
  const YamlNode& node = map[key];
  if (node.is_empty()) return std::nullopt;
  double us = 0;
  const char* const end = node.text.data() + node.text.size();
  const auto result = std::from_chars(node.text.data(), end, us);
  node.require(result.ec == std::errc() && result.ptr == end && std::isfinite(us) && us >= 0,
               "{} is '{}', but must be a time in microseconds", key, node.text);
  return us;
}

Index timestamp_at(const YamlNode& map) { return map["at"].is_empty() ? 0 : map["at"].integer("at"); }

void read_problem(const YamlNode& node, const std::string& device, Records& records) {
  require_keys(node, "a problem", {"problem", "winner", "measurements"});
  std::string problem = text_at(node, "problem");
  try {
    problem = to_key(from_key(problem));
  } catch (const Error& error) {
    node.require(false, "{}", error.what());
  }
  if (const YamlNode& winner = node["winner"]; !winner.is_empty()) {
    require_keys(winner, "a winner", {"kernel", "us", "untuned_us", "vendor_us", "fingerprint", "at"});
    const std::optional<double> us = time_at(winner, "us");
    winner.require(us.has_value(), "'us' is missing");
    records.winners.push_back({device, problem, text_at(winner, "kernel"),
                               optional_text_at(winner, "fingerprint"), *us, time_at(winner, "untuned_us"),
                               time_at(winner, "vendor_us"), timestamp_at(winner)});
  }
  for (const YamlNode* one : node["measurements"].items("measurements")) {
    require_keys(*one, "a measurement", {"kernel", "outcome", "us", "detail", "fingerprint", "at"});
    const std::string result = text_at(*one, "outcome");
    (*one)["outcome"].require(std::ranges::count(outcome::kAll, result) > 0,
                              "outcome is '{}', but must be one of: {}", result,
                              fmt::join(outcome::kAll, ", "));
    records.measurements.push_back({device, problem, text_at(*one, "kernel"),
                                    optional_text_at(*one, "fingerprint"), result, time_at(*one, "us"),
                                    optional_text_at(*one, "detail"), timestamp_at(*one)});
  }
}

void read_device(const YamlNode& node, Records& records) {
  require_keys(node, "a device", {"device", "problems"});
  const std::string device = text_at(node, "device");
  for (const YamlNode* problem : node["problems"].items("problems")) read_problem(*problem, device, records);
}

void read_run(const YamlNode& node, Records& records) {
  require_keys(node, "a run", {"finished_at", "machine", "version", "device", "title", "report"});
  node.require(!node["finished_at"].is_empty() && !node["report"].is_empty(),
               "a run needs 'finished_at' and 'report'");
  BenchRun run{.finished_at = node["finished_at"].integer("finished_at")};
  for (const auto& [key, text] : kRunTexts) run.*text = optional_text_at(node, key);
  for (const YamlNode* piece : node["report"].items("report")) run.report += piece->text;
  records.runs.push_back(std::move(run));
}

void require_export(const YamlNode& root, bool is_complete) {
  const YamlNode& version = root[kFormatKey];
  const bool may_come_later = !is_complete && root.kind == YamlNode::Kind::map && !root.children.empty() &&
                              root.children[0]->text == "devices";
  root.require(!version.is_empty() || may_come_later, "this is not from `tilewright store export`");
  root.require(version.is_empty() || version.integer(kFormatKey) == kFormatVersion,
               "this is from a later release");
  require_keys(root, "an export", {kFormatKey, "devices", "runs"});
}

/// Takes each problem, device and run as it comes, since the tree of a whole export is many times its size.
bool consume_item(std::span<const YamlNode* const> path, Records& records) {
  constexpr std::size_t kDeviceOrRun = 3;  // the root, its list, and the item
  constexpr std::size_t kProblem = 5;
  require_export(*path[0], false);
  if (path[0]->children.size() % 2 == 0) return false;  // within a key, which is refused once it is complete
  const std::string& list = path[0]->children.back()->text;
  if (path.size() == kDeviceOrRun) {
    (list == "runs" ? read_run : read_device)(*path.back(), records);
    return true;
  }
  if (path.size() != kProblem || list != "devices") return false;
  const YamlNode& device = *path[kDeviceOrRun - 1];
  require_keys(device, "a device", {"device", "problems"});
  if (device["device"].is_empty()) return false;  // it comes after its problems
  read_problem(*path.back(), text_at(device, "device"), records);
  return true;
}

void read_records_file(const std::string& path, Records& records) {
  try {
    formats::Lines lines(path);
    lines.limit_to(kMaxExportBytes);
    const formats::YamlFile file("", lines, [&](auto nodes) { return consume_item(nodes, records); });
    require(!file.documents().empty(), "it is empty");
    for (const YamlNode* root : file.documents()) {
      require_export(*root, true);
      for (const YamlNode* device : (*root)["devices"].items("devices")) read_device(*device, records);
      for (const YamlNode* run : (*root)["runs"].items("runs")) read_run(*run, records);
    }
  } catch (const formats::ErrorAtLine& error) {
    fail(TW_INVALID_ARGUMENT, "{}{}: {}", path, error.line() > 0 ? fmt::format(":{}", error.line()) : "",
         error.what());
  } catch (const Error& error) {
    fail(TW_INVALID_ARGUMENT, "{}: {}", path, error.what());
  }
}

}  // namespace

std::string to_yaml(const Records& records) {
  std::map<std::string, std::map<std::string, ProblemRecords>> devices;
  for (const WinnerRecord& winner : records.winners) devices[winner.device][winner.problem].winner = &winner;
  for (const Measurement& one : records.measurements)
    devices[one.device][one.problem].measurements.push_back(&one);

  YAML::Emitter out;
  out << YAML::BeginMap << kFormatKey << kFormatVersion << "devices" << YAML::BeginSeq;
  for (const auto& [device, problems] : devices) {
    out << YAML::BeginMap << "device" << device << "problems" << YAML::BeginSeq;
    for (const auto& [problem, its_records] : problems) write_problem(out, problem, its_records);
    out << YAML::EndSeq << YAML::EndMap;
  }
  out << YAML::EndSeq;
  if (!records.runs.empty()) {
    out << "runs" << YAML::BeginSeq;
    for (const BenchRun& run : records.runs) write_run(out, run);
    out << YAML::EndSeq;
  }
  out << YAML::EndMap;
  return std::string(out.c_str()) + '\n';
}

Records read_yaml_records(const std::vector<std::string>& paths) {
  Records records;
  for (const std::string& path : paths) {
    if (!std::filesystem::is_directory(path)) {
      read_records_file(path, records);
      continue;
    }
    std::set<std::string> files;  // in a fixed order
    for (const auto& entry : std::filesystem::recursive_directory_iterator(path)) {
      if (entry.path().extension() == ".yaml" || entry.path().extension() == ".yml")
        files.insert(entry.path());
    }
    require(!files.empty(), "there is no .yaml file under {}", path);
    for (const std::string& file : files) read_records_file(file, records);
  }
  return records;
}

}  // namespace tw
