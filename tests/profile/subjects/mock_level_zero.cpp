// A Level Zero driver for the real loader, with one device that runs commands on the host as they are
// submitted. Every module holds the examples' GEMM. Its clock is 32 bits wide and wraps during a run; its
// counters are made up.
#include <level_zero/ze_ddi.h>
#include <level_zero/zes_ddi.h>
#include <level_zero/zet_ddi.h>

#include <chrono>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <string>
#include <vector>

struct _ze_event_handle_t {
  bool has_timestamps = false;
  bool signalled = false;
  ze_kernel_timestamp_data_t ticks = {};
};

struct _ze_event_pool_handle_t {
  bool has_timestamps = false;
};

struct _ze_kernel_handle_t {
  std::string name;
  float* matrices[3] = {};
  int size = 0;
};

struct _ze_command_list_handle_t {
  bool immediate = false;
  std::vector<std::function<void()>> commands;
};

struct _zet_metric_query_handle_t {
  std::uint64_t bytes = 0;
};

namespace {

constexpr ze_result_t kOk = ZE_RESULT_SUCCESS;
constexpr std::uint64_t kTicksASecond = 12'500'000;
constexpr std::uint64_t kTickMask = 0xffff'ffff;
std::uint64_t bytes_written = 0;

std::uint64_t ticks() {
  static const auto start = std::chrono::steady_clock::now();
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
  return kTickMask - kTicksASecond / 1000 + static_cast<std::uint64_t>(time.count() * kTicksASecond);
}

/// For objects with no state.
template <class Handle>
ze_result_t any_handle(Handle** handle) {
  static char object;
  *handle = reinterpret_cast<Handle*>(&object);
  return kOk;
}

template <class Object>
ze_result_t give(Object** handle, Object object) {
  *handle = new Object(std::move(object));
  return kOk;
}

constexpr auto kSucceed = [](auto...) { return kOk; };
constexpr auto kDelete = [](auto* object) {
  delete object;
  return kOk;
};
constexpr auto kListOne = [](auto /*parent*/, std::uint32_t* count, auto* handles) {
  *count = 1;
  return handles != nullptr ? any_handle(handles) : kOk;
};

template <class Item>
ze_result_t list_items(std::uint32_t* count, Item* out, const std::vector<Item>& items) {
  *count = items.size();
  if (out != nullptr) std::copy(items.begin(), items.end(), out);
  return kOk;
}

ze_result_t append(ze_command_list_handle_t list, ze_event_handle_t event, std::function<void()> work) {
  auto command = [event, work = std::move(work)] {
    const std::uint64_t start = ticks();
    work();
    if (event == nullptr) return;
    if (event->signalled) std::abort();  // an event must be reset before it is used again
    event->signalled = true;
    event->ticks = {start & kTickMask, ticks() & kTickMask};
  };
  if (list->immediate) command();
  if (!list->immediate) list->commands.emplace_back(std::move(command));
  return kOk;
}

void multiply(const _ze_kernel_handle_t& kernel) {
  const int n = kernel.size;
  for (int cell = 0; cell < n * n; ++cell) {
    float sum = 0;
    for (int p = 0; p < n; ++p)
      sum += kernel.matrices[0][cell % n + p * n] * kernel.matrices[1][p + cell / n * n];
    kernel.matrices[2][cell] = sum;
  }
  bytes_written += sizeof(float) * n * n;
}

/// A raw report is the value of the one metric.
ze_result_t give_report(std::uint64_t value, std::size_t* size, std::uint8_t* data) {
  *size = sizeof value;
  if (data != nullptr) std::memcpy(data, &value, sizeof value);
  return kOk;
}

void fill(ze_global_dditable_t& table) { table.pfnInit = kSucceed; }

void fill(ze_driver_dditable_t& table) {
  table.pfnGet = [](auto* count, auto* drivers) { return kListOne(0, count, drivers); };
}

void fill(ze_device_dditable_t& table) {
  table.pfnGet = kListOne;
  table.pfnGetProperties = [](auto, ze_device_properties_t* properties) {
    *properties = {.type = ZE_DEVICE_TYPE_GPU,
                   .coreClockRate = 1500,
                   .numEUsPerSubslice = 8,
                   .numSubslicesPerSlice = 4,
                   .numSlices = 2,
                   .timerResolution = kTicksASecond,
                   .kernelTimestampValidBits = 32};
    std::strcpy(properties->name, "Mock GPU");
    return kOk;
  };
  table.pfnGetMemoryProperties = [](auto, auto* count, auto* out) {
    return list_items(count, out, {{.totalSize = 1 << 30}});
  };
  table.pfnGetGlobalTimestamps = [](auto, auto* /*host*/, auto* device) {
    *device = ticks();
    return kOk;
  };
}

void fill(ze_context_dditable_t& table) {
  table.pfnCreate = [](auto, auto, auto* context) { return any_handle(context); };
}

void fill(ze_mem_dditable_t& table) {
  table.pfnAllocDevice = [](auto, auto, auto size, auto, auto, void** memory) {
    *memory = std::malloc(size);
    return kOk;
  };
}

void fill(ze_module_dditable_t& table) {
  table.pfnCreate = [](auto, auto, auto, auto* module, auto) { return any_handle(module); };
}

void fill(ze_kernel_dditable_t& table) {
  table.pfnCreate = [](auto, auto* description, auto* kernel) {
    return give(kernel, {description->pKernelName});
  };
  table.pfnSetGroupSize = kSucceed;
  table.pfnSetArgumentValue = [](auto* kernel, auto index, auto size, auto* value) {
    std::memcpy(index < 3 ? static_cast<void*>(&kernel->matrices[index]) : &kernel->size, value, size);
    return kOk;
  };
  table.pfnGetName = [](auto* kernel, auto* size, char* name) {
    *size = kernel->name.size() + 1;
    if (name != nullptr) std::strcpy(name, kernel->name.c_str());
    return kOk;
  };
}

void fill(ze_event_pool_dditable_t& table) {
  table.pfnCreate = [](auto, auto* description, auto, auto, auto* pool) {
    return give(pool, {(description->flags & ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP) != 0});
  };
  table.pfnDestroy = kDelete;
}

void fill(ze_event_dditable_t& table) {
  table.pfnCreate = [](auto* pool, auto, auto* event) { return give(event, {pool->has_timestamps}); };
  table.pfnDestroy = kDelete;
  table.pfnQueryStatus = [](auto* event) { return event->signalled ? kOk : ZE_RESULT_NOT_READY; };
  table.pfnHostSynchronize = [](auto* event, auto) { return event->signalled ? kOk : ZE_RESULT_NOT_READY; };
  table.pfnHostReset = [](auto* event) {
    event->signalled = false;
    return kOk;
  };
  table.pfnQueryKernelTimestamp = [](auto* event, auto* result) {
    if (!event->has_timestamps || !event->signalled) return ZE_RESULT_NOT_READY;
    *result = {event->ticks, event->ticks};
    return kOk;
  };
}

void fill(ze_command_list_dditable_t& table) {
  table.pfnCreate = [](auto, auto, auto, auto* list) { return give(list, {false}); };
  table.pfnCreateImmediate = [](auto, auto, auto, auto* list) { return give(list, {true}); };
  table.pfnDestroy = kDelete;
  table.pfnClose = kSucceed;
  table.pfnAppendBarrier = [](auto* list, auto* event, auto...) { return append(list, event, [] {}); };
  table.pfnAppendMemoryCopy = [](auto* list, auto* to, auto* from, auto size, auto* event, auto...) {
    return append(list, event, [=] { std::memcpy(to, from, size); });
  };
  table.pfnAppendLaunchKernel = [](auto* list, auto* kernel, auto, auto* event, auto...) {
    return append(list, event, [copy = *kernel] { multiply(copy); });
  };
}

void fill(ze_command_queue_dditable_t& table) {
  table.pfnCreate = [](auto, auto, auto, auto* queue) { return any_handle(queue); };
  table.pfnSynchronize = kSucceed;
  table.pfnExecuteCommandLists = [](auto, auto count, auto* lists, auto) {
    for (std::uint32_t i = 0; i < count; ++i) {
      for (const auto& command : lists[i]->commands) command();
    }
    return kOk;
  };
}

void fill(zet_context_dditable_t& table) {
  table.pfnActivateMetricGroups = [](auto...) {
    return std::getenv("MOCK_FORBIDS_COUNTERS") != nullptr ? ZE_RESULT_ERROR_INSUFFICIENT_PERMISSIONS : kOk;
  };
}

void fill(zet_command_list_dditable_t& table) {
  table.pfnAppendMetricQueryBegin = [](auto* list, auto* query) {
    return append(list, nullptr, [=] { query->bytes = bytes_written; });
  };
  table.pfnAppendMetricQueryEnd = [](auto* list, auto* query, auto* event, auto...) {
    return append(list, event, [=] { query->bytes = bytes_written - query->bytes; });
  };
}

void fill(zet_metric_group_dditable_t& table) {
  if (std::getenv("ZET_ENABLE_METRICS") == nullptr) return;
  table.pfnGet = kListOne;
  table.pfnGetProperties = [](auto, zet_metric_group_properties_t* properties) {
    std::strcpy(properties->name, "ComputeBasic");
    properties->samplingType =
        ZET_METRIC_GROUP_SAMPLING_TYPE_FLAG_EVENT_BASED | ZET_METRIC_GROUP_SAMPLING_TYPE_FLAG_TIME_BASED;
    return kOk;
  };
  table.pfnCalculateMetricValues = [](auto, auto, auto, auto* data, auto* count, zet_typed_value_t* values) {
    zet_typed_value_t value = {ZET_VALUE_TYPE_UINT64};
    std::memcpy(&value.value, data, sizeof(std::uint64_t));
    return list_items(count, values, {value});
  };
}

void fill(zet_metric_dditable_t& table) {
  table.pfnGet = kListOne;
  table.pfnGetProperties = [](auto, zet_metric_properties_t* properties) {
    std::strcpy(properties->name, "BytesWritten");
    std::strcpy(properties->resultUnits, "bytes");
    properties->metricType = ZET_METRIC_TYPE_EVENT;
    return kOk;
  };
}

void fill(zet_metric_query_pool_dditable_t& table) {
  table.pfnCreate = [](auto, auto, auto, auto, auto* pool) { return any_handle(pool); };
  table.pfnDestroy = kSucceed;
}

void fill(zet_metric_query_dditable_t& table) {
  table.pfnCreate = [](auto, auto, auto* query) { return give(query, {}); };
  table.pfnDestroy = kDelete;
  table.pfnReset = kSucceed;
  table.pfnGetData = [](auto* query, auto* size, auto* data) {
    return give_report(query->bytes, size, data);
  };
}

void fill(zet_metric_streamer_dditable_t& table) {
  table.pfnOpen = [](auto, auto, auto, auto, auto, auto* streamer) { return any_handle(streamer); };
  table.pfnClose = kSucceed;
  table.pfnReadData = [](auto, auto, auto* size, auto* data) {
    return give_report(bytes_written, size, data);
  };
}

void fill(zes_device_dditable_t& table) {
  if (std::getenv("ZES_ENABLE_SYSMAN") == nullptr) return;
  table.pfnEnumFrequencyDomains = kListOne;
  table.pfnEnumTemperatureSensors = kListOne;
  table.pfnEnumMemoryModules = kListOne;
  table.pfnEnumPowerDomains = kListOne;
}

template <class State>
ze_result_t report(State* out, State state) {
  *out = state;
  return kOk;
}

void fill(zes_frequency_dditable_t& table) {
  table.pfnGetState = [](auto, auto* state) { return report(state, {.actual = 1200}); };
}

void fill(zes_temperature_dditable_t& table) {
  table.pfnGetState = [](auto, auto* degrees) { return report(degrees, 55.0); };
}

void fill(zes_memory_dditable_t& table) {
  table.pfnGetState = [](auto, auto* state) { return report(state, {.free = 3 << 28, .size = 1 << 30}); };
}

void fill(zes_power_dditable_t& table) {
  table.pfnGetEnergyCounter = [](auto, auto* counter) {
    const std::uint64_t time = ticks();
    return report(counter, {.energy = 40 * time, .timestamp = time});
  };
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses)
#define TW_TABLE(api, Name, name)                                               \
  ze_result_t api##Get##Name##ProcAddrTable(ze_api_version_t /*version*/,       \
                                            api##_##name##_dditable_t* table) { \
    fill(*table);                                                               \
    return kOk;                                                                 \
  }
// NOLINTEND(bugprone-macro-parentheses)
TW_TABLE(ze, Global, global)
TW_TABLE(ze, Driver, driver)
TW_TABLE(ze, Device, device)
TW_TABLE(ze, Context, context)
TW_TABLE(ze, Mem, mem)
TW_TABLE(ze, Module, module)
TW_TABLE(ze, Kernel, kernel)
TW_TABLE(ze, EventPool, event_pool)
TW_TABLE(ze, Event, event)
TW_TABLE(ze, CommandList, command_list)
TW_TABLE(ze, CommandQueue, command_queue)
TW_TABLE(zet, Context, context)
TW_TABLE(zet, CommandList, command_list)
TW_TABLE(zet, MetricGroup, metric_group)
TW_TABLE(zet, Metric, metric)
TW_TABLE(zet, MetricQueryPool, metric_query_pool)
TW_TABLE(zet, MetricQuery, metric_query)
TW_TABLE(zet, MetricStreamer, metric_streamer)
TW_TABLE(zes, Device, device)
TW_TABLE(zes, Frequency, frequency)
TW_TABLE(zes, Temperature, temperature)
TW_TABLE(zes, Memory, memory)
TW_TABLE(zes, Power, power)
