#include "bench/report.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "device/embedded.hpp"

namespace tw {

const EmbeddedFiles& report_page_files();

namespace {

Json or_null(bool present, const Json& value) { return present ? value : Json(); }

void add_outcome(Json& json, Verdict verdict, std::optional<bool> correct,
                 const std::optional<Timing>& timing, const std::string& error) {
  json["us"] = timing ? Json(timing->us) : Json();
  json["spread"] = timing ? Json(timing->spread) : Json();
  json["correct"] = correct ? Json(*correct) : Json();
  json["status"] = name(verdict);
  if (!error.empty()) json["error"] = error;
}

Json result_as_json(const BenchResult& result) {
  const bool planned = !result.kernel.empty();
  Json json = to_json(result.shape);
  json["problem"] = describe(result.shape.problem);
  json["kernel"] = or_null(planned, result.kernel);
  json["source"] = or_null(planned, name(result.source));
  json["estimated_us"] = or_null(planned, result.estimated_us);
  add_outcome(json, verdict_of(result), result.correct, result.timing, result.error);
  json["peers"] = Json::object();
  json["peer_spreads"] = Json::object();
  for (const auto& [peer, timing] : result.peers) {
    json["peers"][peer] = timing.us;
    json["peer_spreads"][peer] = timing.spread;
  }
  json["flops"] = flops_of(result.shape.problem);
  json["bytes"] = bytes_of(result.shape.problem);
  return json;
}

Json empty_report(const DeviceInfo& device) {
  return {{"device", device.name},
          {"driver", device.driver},
          {"version", TILEWRIGHT_VERSION},
          {"results", Json::array()}};
}

Type ceiling_type(const Json& result) {
  Problem problem;
  set_column(problem, "type", result.at("type").get<std::string>());
  return problem.type;
}

bool is_on_roofline(const Json& result) {
  return !result.at("us").is_null() && result.value("on_device", true) && result.at("flops") > 0 &&
         result.at("bytes") > 0;
}

/// A GPU at its power limit may run a shape faster than it ran the ceiling's own product.
void raise_to_fastest_shapes(Ceilings& ceilings, const Json& results) {
  for (const Json& result : results) {
    if (!result.contains("peers") || !is_on_roofline(result)) continue;
    const auto rate = ceilings.gflop_s.find(ceiling_type(result));
    if (rate == ceilings.gflop_s.end()) continue;
    double us = result.at("us");
    for (const Json& peer_us : result.at("peers")) us = std::min(us, peer_us.get<double>());
    rate->second = std::max(rate->second, result.at("flops").get<double>() / us / 1e3);
  }
}

}  // namespace

Json to_json(const Shape& shape) {
  Json json = {{"group", shape.group}};
  json.update(to_json(shape.problem));
  return json;
}

Verdict verdict_of(const BenchResult& result) {
  if (result.error.empty()) return Verdict::ok;
  if (result.correct == false) return Verdict::wrong;
  return result.skipped ? Verdict::skipped : Verdict::failed;
}

Json bench_report(const DeviceInfo& device, std::span<const BenchResult> results) {
  Json report = empty_report(device);
  for (const BenchResult& result : results) report["results"].push_back(result_as_json(result));
  report["speedups"] = Json::array();
  for (const Speedup& speedup : speedups_of(results)) {
    report["speedups"].push_back({{"group", speedup.group},
                                  {"peer", speedup.peer},
                                  {"rows", speedup.rows},
                                  {"mean", speedup.mean},
                                  {"least", speedup.least},
                                  {"most", speedup.most}});
  }
  return report;
}

Json bench_report(const DeviceInfo& device, std::span<const WorkloadResult> results) {
  Json report = empty_report(device);
  for (const WorkloadResult& result : results) {
    Json json = {{"workload", result.workload},
                 {"implementation", result.implementation},
                 {"size", result.size},
                 {"type", name(result.type)},
                 {"on_device", result.on_device || device.is_cpu}};
    const auto correct =
        result.verdict == Verdict::skipped ? std::nullopt : std::optional(result.verdict == Verdict::ok);
    add_outcome(json, result.verdict, correct, result.timing, result.error);
    json.update({{"flops", result.flops}, {"bytes", result.bytes}});
    report["results"].push_back(std::move(json));
  }
  return report;
}

void add_roofline(Handle& handle, Json& report) {
  std::set<Type> types;
  for (const Json& result : report.at("results")) {
    if (is_on_roofline(result)) types.insert(ceiling_type(result));
  }
  Ceilings ceilings = measure_ceilings(handle, types);
  raise_to_fastest_shapes(ceilings, report.at("results"));
  report["ceilings"] = {{"gb_s", ceilings.gb_s}, {"gflop_s", Json::object()}};
  for (const auto& [type, rate] : ceilings.gflop_s)
    report["ceilings"]["gflop_s"][std::string(name(type))] = rate;
  for (Json& result : report.at("results")) {
    if (!is_on_roofline(result) || !ceilings.gflop_s.contains(ceiling_type(result))) continue;
    const double memory_ns = result.at("bytes").get<double>() / ceilings.gb_s;
    const double compute_ns = result.at("flops").get<double>() / ceilings.gflop_s.at(ceiling_type(result));
    result["bound"] = memory_ns > compute_ns ? "memory" : "compute";
    result["roofline_share"] = std::max(memory_ns, compute_ns) / 1e3 / result.at("us").get<double>();
  }
}

std::string report_page(const Json& report) {
  // JSON has `<` only inside strings, where an escape keeps a user's `</script>` from ending the element.
  std::string data;
  for (const char c : report.dump(-1, ' ', false, Json::error_handler_t::replace)) {
    data += c == '<' ? std::string_view("\\u003c") : std::string_view(&c, 1);
  }
  const EmbeddedFiles& files = report_page_files();
  return fmt::format(fmt::runtime(files.at("report.html")), fmt::arg("style", files.at("report.css")),
                     fmt::arg("data", data), fmt::arg("charts", files.at("charts.js")),
                     fmt::arg("script", files.at("report.js")));
}

}  // namespace tw
