#include "cli/command.hpp"
#include "cli/output.hpp"
#include "cli/profile.hpp"
#include "device/backends.hpp"
#include "device/device.hpp"
#include "problem/error.hpp"
#include "problem/json.hpp"
#include "profile/monitor.hpp"

namespace tw::cli {
namespace {

std::vector<std::string> features_of(const DeviceInfo& info) {
  std::vector<std::string> features;
  if (info.f64_rate > 0) features.emplace_back("f64");
  if (info.sm >= 80) features.emplace_back("mma");
  if (info.can(Capability::wgmma)) features.insert(features.end(), {"wgmma", "tma", "clusters"});
  if (info.is_cpu)
    features.push_back(fmt::format("{}x{}-bit-vectors", info.vector_registers, info.vector_bytes * 8));
  return features;
}

int list_devices_command(const std::string& json_path) {
  Table table(
      {"device", "name", "kind", "units", "GHz", "memory MiB", "cache KiB", "shared KiB", "features"});
  Json devices = Json::array();
  auto all = list_devices();
  int index = 0;
  for (const DeviceInfo& info : profile::level_zero_devices())
    all.push_back({fmt::format("level_zero:{}", index++), info});
  for (const auto& [id, info] : all) {
    const std::vector<std::string> features = features_of(info);
    std::string feature_list;
    for (const std::string& feature : features) feature_list += feature + ' ';
    table.add({id, info.name, info.is_cpu ? "cpu" : "gpu", std::to_string(info.compute_units),
               fmt::format("{:.2f}", info.clock_ghz), std::to_string(info.memory_bytes / kMiB),
               std::to_string(info.cache_bytes / kKiB), std::to_string(info.shared_bytes / kKiB),
               feature_list});
    devices.push_back({{"id", id},
                       {"name", info.name},
                       {"vendor", info.vendor},
                       {"driver", info.driver},
                       {"kind", info.is_cpu ? "cpu" : "gpu"},
                       {"compute_units", info.compute_units},
                       {"clock_ghz", info.clock_ghz},
                       {"memory_bytes", info.memory_bytes},
                       {"max_allocation_bytes", info.max_allocation_bytes},
                       {"cache_bytes", info.cache_bytes},
                       {"shared_bytes", info.shared_bytes},
                       {"max_block_threads", info.max_block_threads},
                       {"features", features}});
  }
  if (devices.empty()) warn(kNoDeviceAdvice);
  report(devices.empty() ? "" : table.text(), {{"devices", devices}}, json_path);
  return kDone;
}

struct DevicesOptions {
  std::string json;
  bool watch = false;
  double interval = 1;
  std::optional<Index> count;
};

}  // namespace

void add_devices(Command& root) {
  auto options = std::make_shared<DevicesOptions>();
  root.subcommand("devices", "List devices with their limits and features")
      .json(options->json)
      .flag("--watch", options->watch, "Show GPUs' clocks, power, temperature and memory until interrupted")
      .option("--interval", "SECONDS", options->interval, "Between the readings of --watch (default: 1)")
      .option("--count", "N", options->count, "End --watch after this many readings")
      .examples("tilewright devices --json -\ntilewright devices --watch --interval 0.5")
      .action([options](const Common& /*common*/) {
        if (options->watch && watch_devices(options->interval, options->count, options->json)) return kDone;
        if (options->watch) warn("no device has live figures: they take an NVIDIA or Level Zero GPU");
        return list_devices_command(options->json);
      });
}

}  // namespace tw::cli
