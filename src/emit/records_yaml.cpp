#include "emit/records_yaml.hpp"

#include <yaml-cpp/emitter.h>
#include <yaml-cpp/emittermanip.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <filesystem>
#include <map>

#include "problem/columns.hpp"
#include "shapes/yaml.hpp"

namespace tw {
namespace {

using formats::YamlNode;

constexpr const char* kFormatKey = "tilewright_store";
constexpr Index kFormatVersion = 1;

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

std::string text_at(const YamlNode& map, std::string_view key) {
  map.require(map[key].kind == YamlNode::Kind::scalar, "'{}' is missing", key);
  return map[key].text;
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
  std::string problem = text_at(node, "problem");
  try {
    problem = to_key(from_key(problem));
  } catch (const Error& error) {
    node.require(false, "{}", error.what());
  }
  if (const YamlNode& winner = node["winner"]; !winner.is_empty()) {
    const std::optional<double> us = time_at(winner, "us");
    winner.require(us.has_value(), "'us' is missing");
    records.winners.push_back({device, problem, text_at(winner, "kernel"), winner["fingerprint"].text, *us,
                               time_at(winner, "untuned_us"), time_at(winner, "vendor_us"),
                               timestamp_at(winner)});
  }
  for (const YamlNode* one : node["measurements"].items("measurements")) {
    records.measurements.push_back({device, problem, text_at(*one, "kernel"), (*one)["fingerprint"].text,
                                    text_at(*one, "outcome"), time_at(*one, "us"), (*one)["detail"].text,
                                    timestamp_at(*one)});
  }
}

void read_records_file(const std::string& path, Records& records) {
  std::string text;
  try {
    for (formats::Lines lines(path); lines.next();) text.append(lines.text()).push_back('\n');
    const formats::YamlFile file(text);
    require(!file.documents().empty(), "it is empty");
    for (const YamlNode* document : file.documents()) {
      document->require(!(*document)[kFormatKey].is_empty(), "this is not from `tilewright store export`");
      document->require((*document)[kFormatKey].integer(kFormatKey) == kFormatVersion,
                        "this is from a later release");
      for (const YamlNode* device : (*document)["devices"].items("devices")) {
        for (const YamlNode* problem : (*device)["problems"].items("problems"))
          read_problem(*problem, text_at(*device, "device"), records);
      }
    }
  } catch (const formats::ErrorAtLine& error) {
    fail(TW_INVALID_ARGUMENT, "{}:{}: {}", path, error.line(), error.what());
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
  out << YAML::EndSeq << YAML::EndMap;
  return std::string(out.c_str()) + '\n';
}

Records read_yaml_records(const std::vector<std::string>& paths) {
  Records records;
  for (const std::string& path : paths) {
    if (!std::filesystem::is_directory(path)) {
      read_records_file(path, records);
      continue;
    }
    bool found = false;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(path)) {
      if (entry.path().extension() != ".yaml" && entry.path().extension() != ".yml") continue;
      read_records_file(entry.path(), records);
      found = true;
    }
    require(found, "there is no .yaml file under {}", path);
  }
  return records;
}

}  // namespace tw
