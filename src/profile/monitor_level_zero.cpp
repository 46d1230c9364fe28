#include "profile/monitor.hpp"

#ifdef TILEWRIGHT_WITH_LEVEL_ZERO
#include <level_zero/zes_api.h>

#include <algorithm>

#include "profile/level_zero.hpp"

namespace tw::profile {
namespace {

using level_zero::enumerate;

/// Power is the energy used since the last reading, so the first has none.
Vitals read_sysman(zes_device_handle_t device, zes_power_energy_counter_t& last_energy) {
  Vitals vitals;
  for (auto* domain : enumerate<zes_freq_handle_t>(TW_ZE(zesDeviceEnumFrequencyDomains), device)) {
    zes_freq_properties_t about = {ZES_STRUCTURE_TYPE_FREQ_PROPERTIES};
    zes_freq_state_t state = {ZES_STRUCTURE_TYPE_FREQ_STATE};
    TW_ZE(zesFrequencyGetProperties)(domain, &about);
    if (TW_ZE(zesFrequencyGetState)(domain, &state) != ZE_RESULT_SUCCESS || state.actual < 0) continue;
    if (about.type == ZES_FREQ_DOMAIN_GPU) vitals.clock_mhz = state.actual;
    if (about.type == ZES_FREQ_DOMAIN_MEMORY) vitals.memory_clock_mhz = state.actual;
  }
  for (auto* sensor : enumerate<zes_temp_handle_t>(TW_ZE(zesDeviceEnumTemperatureSensors), device)) {
    double degrees = 0;
    if (TW_ZE(zesTemperatureGetState)(sensor, &degrees) == ZE_RESULT_SUCCESS)
      vitals.temperature_c = std::max(degrees, vitals.temperature_c.value_or(degrees));
  }
  for (auto* module : enumerate<zes_mem_handle_t>(TW_ZE(zesDeviceEnumMemoryModules), device)) {
    zes_mem_state_t state = {ZES_STRUCTURE_TYPE_MEM_STATE};
    if (TW_ZE(zesMemoryGetState)(module, &state) == ZE_RESULT_SUCCESS)
      vitals.memory_used_mib =
          vitals.memory_used_mib.value_or(0) + static_cast<double>(state.size - state.free) / kMiB;
  }
  const auto domains = enumerate<zes_pwr_handle_t>(TW_ZE(zesDeviceEnumPowerDomains), device);
  zes_power_energy_counter_t energy = {};
  if (!domains.empty() && TW_ZE(zesPowerGetEnergyCounter)(domains.front(), &energy) == ZE_RESULT_SUCCESS) {
    if (last_energy.timestamp != 0 && energy.timestamp > last_energy.timestamp)
      vitals.power_w = static_cast<double>(energy.energy - last_energy.energy) /
                       static_cast<double>(energy.timestamp - last_energy.timestamp);
    last_energy = energy;
  }
  return vitals;
}

DeviceInfo describe_level_zero(ze_device_handle_t device) {
  const ze_device_properties_t properties = level_zero::properties_of(device);
  ze_device_compute_properties_t compute = {ZE_STRUCTURE_TYPE_DEVICE_COMPUTE_PROPERTIES};
  TW_ZE(zeDeviceGetComputeProperties)(device, &compute);
  DeviceInfo info{.is_cpu = properties.type == ZE_DEVICE_TYPE_CPU,
                  .name = properties.name,
                  .vendor = fmt::format("{:#x}", properties.vendorId),
                  .driver = "Level Zero",
                  .compute_units = static_cast<int>(properties.numSlices * properties.numSubslicesPerSlice *
                                                    properties.numEUsPerSubslice),
                  .clock_ghz = properties.coreClockRate / 1000.0,
                  .max_allocation_bytes = static_cast<Index>(properties.maxMemAllocSize),
                  .shared_bytes = compute.maxSharedLocalMemory,
                  .max_block_threads = static_cast<int>(compute.maxTotalGroupSize)};
  for (const auto& memory :
       enumerate<ze_device_memory_properties_t>(TW_ZE(zeDeviceGetMemoryProperties), device))
    info.memory_bytes += static_cast<Index>(memory.totalSize);
  for (const auto& cache : enumerate<ze_device_cache_properties_t>(TW_ZE(zeDeviceGetCacheProperties), device))
    info.cache_bytes = std::max(info.cache_bytes, static_cast<Index>(cache.cacheSize));
  return info;
}

}  // namespace

std::vector<Monitor> level_zero_monitors() {
  // The driver reads this as it starts. The program that we start next should not find it.
  const bool was_set = std::getenv("ZES_ENABLE_SYSMAN") != nullptr;
  setenv("ZES_ENABLE_SYSMAN", "1", 0);
  std::vector<Monitor> monitors;
  for (ze_device_handle_t device : level_zero::devices()) {
    monitors.push_back(
        {fmt::format("level_zero:{}", monitors.size()), level_zero::properties_of(device).name,
         [device, energy = zes_power_energy_counter_t{}]() mutable { return read_sysman(device, energy); }});
  }
  if (!was_set) unsetenv("ZES_ENABLE_SYSMAN");
  return monitors;
}

std::vector<DeviceInfo> level_zero_devices() {
  const std::vector<ze_device_handle_t> devices = level_zero::devices();
  std::vector<DeviceInfo> infos(devices.size());
  std::ranges::transform(devices, infos.begin(), describe_level_zero);
  return infos;
}

}  // namespace tw::profile
#else
namespace tw::profile {

std::vector<Monitor> level_zero_monitors() { return {}; }
std::vector<DeviceInfo> level_zero_devices() { return {}; }

}  // namespace tw::profile
#endif
