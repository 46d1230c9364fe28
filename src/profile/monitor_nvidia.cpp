#include "device/shared_library.hpp"
#include "profile/monitor.hpp"

namespace tw::profile {
namespace {

// NVML's header is not part of every toolkit, and these few calls are stable. Each returns 0 for success.
template <class... Arguments>
bool succeeds(const SharedLibrary& library, const char* name, Arguments... arguments) {
  auto* const function = library.find<int(Arguments...)>(name);
  return function != nullptr && function(arguments...) == 0;
}

Vitals read_nvml(const SharedLibrary& nvml, void* device) {
  constexpr int kMultiprocessorClock = 1;
  constexpr int kMemoryClock = 2;
  constexpr int kDieSensor = 0;
  Vitals vitals;
  unsigned value = 0;
  if (succeeds(nvml, "nvmlDeviceGetClockInfo", device, kMultiprocessorClock, &value))
    vitals.clock_mhz = value;
  if (succeeds(nvml, "nvmlDeviceGetClockInfo", device, kMemoryClock, &value)) vitals.memory_clock_mhz = value;
  if (succeeds(nvml, "nvmlDeviceGetPowerUsage", device, &value)) vitals.power_w = value / 1000.0;
  if (succeeds(nvml, "nvmlDeviceGetTemperature", device, kDieSensor, &value)) vitals.temperature_c = value;
  struct {
    unsigned kernels, memory;
  } busy = {};
  if (succeeds(nvml, "nvmlDeviceGetUtilizationRates", device, &busy)) vitals.busy_percent = busy.kernels;
  struct {
    unsigned long long total, free, used;
  } memory = {};
  if (succeeds(nvml, "nvmlDeviceGetMemoryInfo", device, &memory))
    vitals.memory_used_mib = static_cast<double>(memory.used) / kMiB;
  return vitals;
}

}  // namespace

std::vector<Monitor> nvidia_monitors() {
  const std::optional<SharedLibrary> cuda = SharedLibrary::open({"libcuda.so.1"});
  const std::optional<SharedLibrary> nvml = SharedLibrary::open({"libnvidia-ml.so.1"});
  std::vector<Monitor> monitors;
  if (!cuda || !nvml || !succeeds(*cuda, "cuInit", 0U) || !succeeds(*nvml, "nvmlInit_v2")) return monitors;
  // The two libraries number GPUs differently, and meet in the PCI address.
  for (int index = 0, device = 0; succeeds(*cuda, "cuDeviceGet", &device, index); ++index) {
    char name[256] = {};
    char address[32] = {};
    void* handle = nullptr;
    if (succeeds(*cuda, "cuDeviceGetName", name, int{sizeof name}, device) &&
        succeeds(*cuda, "cuDeviceGetPCIBusId", address, int{sizeof address}, device) &&
        succeeds(*nvml, "nvmlDeviceGetHandleByPciBusId_v2", address, &handle))
      monitors.push_back({fmt::format("cuda:{}", index), name,
                          [library = *nvml, handle] { return read_nvml(library, handle); }});
  }
  return monitors;
}

}  // namespace tw::profile
