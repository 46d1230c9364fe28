#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "device/info.hpp"

// GPUs seen from outside any program, through NVML and Level Zero.
namespace tw::profile {

/// A figure is absent where the device does not give it.
struct Vitals {
  std::optional<double> busy_percent;
  std::optional<double> clock_mhz;
  std::optional<double> memory_clock_mhz;
  std::optional<double> power_w;
  std::optional<double> temperature_c;
  std::optional<double> memory_used_mib;
};

inline constexpr std::pair<const char*, std::optional<double> Vitals::*> kVitals[] = {
    {"busy_percent", &Vitals::busy_percent},         {"clock_mhz", &Vitals::clock_mhz},
    {"memory_clock_mhz", &Vitals::memory_clock_mhz}, {"power_w", &Vitals::power_w},
    {"temperature_c", &Vitals::temperature_c},       {"memory_used_mib", &Vitals::memory_used_mib}};

struct Monitor {
  std::string id;
  std::string name;
  std::function<Vitals()> read;
};

std::vector<Monitor> nvidia_monitors();
std::vector<Monitor> level_zero_monitors();

inline std::vector<Monitor> open_monitors() {
  std::vector<Monitor> monitors = nvidia_monitors();
  for (Monitor& monitor : level_zero_monitors()) monitors.push_back(std::move(monitor));
  return monitors;
}

/// They can be watched and profiled; our kernels reach them through OpenCL.
std::vector<DeviceInfo> level_zero_devices();

}  // namespace tw::profile
