#include <algorithm>
#include <charconv>

#include "device/backends.hpp"
#include "emit/library.hpp"
#include "problem/error.hpp"
#include "problem/text.hpp"

namespace tw {
namespace {

BuildTarget present_target(const DeviceEntry& entry) { return {entry.info, Toolchain::of(entry), entry.id}; }

/// A store knows a GPU by its name and its count of compute units alone.
bool is_of_architecture(std::string_view name, const DeviceInfo& typical) {
  if (typical.backend == Backend::opencl) return name.substr(0, name.find(':')) == typical.name;
  constexpr std::pair<std::string_view, int> kModels[] = {{"A100", 80}, {"A800", 80}, {"A30", 80},
                                                          {"H100", 90}, {"H800", 90}, {"H20", 90},
                                                          {"H200", 90}, {"GH200", 90}};
  return std::ranges::any_of(split(name, ' '), [&](std::string_view word) {
    return std::ranges::count(kModels, std::pair(word.substr(0, word.find('-')), typical.sm)) > 0;
  });
}

std::optional<DeviceInfo> describe_kind(std::string_view kind, const DeviceInfo& typical) {
  const std::vector<std::string_view> parts = split(kind, '/');
  if (parts.size() != 3 || !is_of_architecture(parts[1], typical)) return std::nullopt;
  DeviceInfo device = typical;
  device.name = parts[1];
  std::from_chars(parts[2].data(), parts[2].data() + parts[2].size(), device.compute_units);
  return device.compute_units > 0 && device.kind() == kind ? std::optional(device) : std::nullopt;
}

std::vector<BuildTarget> targets_of(const std::string& architecture, const Store& store) {
  const DeviceInfo typical = described_device(architecture);
  const bool is_cuda = typical.backend == Backend::cuda;
  const Toolchain toolchain{.sm = typical.sm, .amd_target = is_cuda ? "" : typical.name};
  std::vector<BuildTarget> targets;
  const std::vector<DeviceInfo> present = is_cuda ? cuda::list() : std::vector<DeviceInfo>();
  for (std::size_t i = 0; i < present.size(); ++i) {
    if (present[i].sm == typical.sm)
      targets.push_back(present_target({fmt::format("cuda:{}", i), present[i]}));
  }
  std::set<std::string> kinds;
  for (const WinnerRecord& winner : store.winners()) kinds.insert(winner.device);
  for (const std::string& kind : kinds) {
    if (const auto device = describe_kind(kind, typical)) targets.push_back({*device, toolchain});
  }
  if (targets.empty()) targets.push_back({typical, toolchain});
  return targets;
}

DeviceEntry default_device_of(std::optional<Backend> backend) {
  DeviceEntry usual = resolve_device("");
  if (!backend || usual.info.backend == *backend) return usual;
  std::vector<DeviceEntry> devices = list_devices();
  std::erase_if(devices, [&](const DeviceEntry& entry) { return entry.info.backend != *backend; });
  require(!devices.empty(), "this machine has no device of that back end; --arch builds without one");
  return *std::ranges::min_element(devices, {}, [](const DeviceEntry& entry) { return entry.info.is_cpu; });
}

}  // namespace

std::vector<BuildTarget> build_targets(const std::vector<std::string>& devices,
                                       const std::vector<std::string>& architectures,
                                       std::optional<Backend> backend, const Store& store) {
  std::vector<BuildTarget> targets;
  const auto add = [&](const BuildTarget& target) {
    if (std::ranges::find(targets, target.device.kind(), [](const auto& t) { return t.device.kind(); }) ==
        targets.end())
      targets.push_back(target);
  };
  for (const std::string& id : devices) add(present_target(resolve_device(id)));
  for (const std::string& architecture : architectures)
    std::ranges::for_each(targets_of(architecture, store), add);
  if (targets.empty()) add(present_target(default_device_of(backend)));
  for (const BuildTarget& target : targets) {
    require(target.device.backend == backend.value_or(targets[0].device.backend),
            "a library has one back end, and {} is of the other", target.device.kind());
  }
  return targets;
}

}  // namespace tw
