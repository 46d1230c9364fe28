#include <algorithm>
#include <charconv>

#include "device/backends.hpp"
#include "emit/library.hpp"
#include "problem/error.hpp"

namespace tw {
namespace {

BuildTarget present_target(const DeviceEntry& entry) { return {entry.info, Toolchain::of(entry), entry.id}; }

/// A store knows a GPU by its name and its count of multiprocessors alone.
std::optional<DeviceInfo> describe_kind(std::string_view kind, DeviceInfo typical) {
  constexpr std::string_view kPrefix = "cuda/";
  constexpr std::pair<std::string_view, int> kModels[] = {{" A100", 80}, {" A800", 80}, {" A30/", 80},
                                                          {" H100", 90}, {" H800", 90}, {" H20", 90},
                                                          {" GH200", 90}};
  const bool is_of_architecture = std::ranges::any_of(kModels, [&](const auto& model) {
    return model.second == typical.sm && kind.find(model.first) != std::string_view::npos;
  });
  if (!kind.starts_with(kPrefix) || !is_of_architecture) return std::nullopt;
  const std::size_t slash = kind.rfind('/');
  typical.name = kind.substr(kPrefix.size(), slash - kPrefix.size());
  std::from_chars(kind.data() + slash + 1, kind.data() + kind.size(), typical.compute_units);
  return typical.compute_units > 0 && typical.kind() == kind ? std::optional(typical) : std::nullopt;
}

std::vector<BuildTarget> targets_of(const std::string& architecture, const Store& store) {
  const DeviceInfo typical = described_device(architecture);
  std::vector<BuildTarget> targets;
  const std::vector<DeviceInfo> present = cuda::list();
  for (std::size_t i = 0; i < present.size(); ++i) {
    if (present[i].sm == typical.sm)
      targets.push_back(present_target({fmt::format("cuda:{}", i), present[i]}));
  }
  std::set<std::string> kinds;
  for (const WinnerRecord& winner : store.winners()) kinds.insert(winner.device);
  for (const std::string& kind : kinds) {
    if (const auto device = describe_kind(kind, typical)) targets.push_back({*device, {.sm = typical.sm}});
  }
  if (targets.empty()) targets.push_back({typical, {.sm = typical.sm}});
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
