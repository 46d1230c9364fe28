#include "bench/report.hpp"

namespace tw {
namespace {

Json result_as_json(const BenchResult& result) {
  const auto or_null = [](bool present, const auto& value) { return present ? Json(value) : Json(); };
  const bool planned = !result.kernel.empty();
  const Timing timing = result.timing.value_or(Timing{});
  Json json = to_json(result.shape);
  json["kernel"] = or_null(planned, result.kernel);
  json["source"] = or_null(planned, name(result.source));
  json["estimated_us"] = or_null(planned, result.estimated_us);
  json["us"] = or_null(result.timing.has_value(), timing.us);
  json["spread"] = or_null(result.timing.has_value(), timing.spread);
  json["correct"] = or_null(result.correct.has_value(), result.correct.value_or(false));
  json["peers"] = Json::object();
  json["peer_spreads"] = Json::object();
  for (const auto& [peer, peer_timing] : result.peers) {
    json["peers"][peer] = peer_timing.us;
    json["peer_spreads"][peer] = peer_timing.spread;
  }
  json["flops"] = flops_of(result.shape.problem);
  json["bytes"] = bytes_of(result.shape.problem);
  if (!result.error.empty()) json["error"] = result.error;
  return json;
}

}  // namespace

Json to_json(const Shape& shape) {
  Json json = {{"group", shape.group}};
  json.update(to_json(shape.problem));
  return json;
}

Json bench_report(const DeviceInfo& device, std::span<const BenchResult> results) {
  Json report = {{"device", device.name}, {"results", Json::array()}, {"speedups", Json::array()}};
  for (const BenchResult& result : results) report["results"].push_back(result_as_json(result));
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

}  // namespace tw
