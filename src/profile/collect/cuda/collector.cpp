// The CUDA collector. The driver opens CUDA_INJECTION64_PATH inside cuInit and calls `InitializeInjection`.
// CUPTI's callbacks time the host's side; its activity records, which arrive later, time the device's.
#include <array>
#include <mutex>
#include <unordered_map>
#include <utility>

#include "profile/collect/cuda/counters.hpp"
#include "profile/collect/cuda/cupti.hpp"
#include "profile/collect/ranges.hpp"
#include "profile/periodic.hpp"

namespace tw::profile::cuda {
namespace {

constexpr std::size_t kBufferBytes = std::size_t{256} << 10;
constexpr std::chrono::milliseconds kFlushPeriod(100);

struct Function {
  const char* name = "";  ///< With its version: `cudaMemcpy_v3020`.
  bool launches = false;
};

/// The latest calls that handed work to a device, by CUPTI's correlation id.
class Launches {
 public:
  struct Launch {
    Origin origin;
    Time returned = 0;
    Time counted_time = 0;
  };

  /// The runtime's call and the driver's inside it share an id.
  void begin(std::uint32_t id) {
    const std::lock_guard lock(mutex_);
    if (!launches_.try_emplace(id, Launch{Origin::here()}).second) return;
    if (const std::uint32_t oldest = std::exchange(order_[count_++ % order_.size()], id))
      launches_.erase(oldest);
  }

  void end(std::uint32_t id, Time counted_time) {
    const std::lock_guard lock(mutex_);
    const auto found = launches_.find(id);
    if (found == launches_.end()) return;
    found->second.returned = now();
    found->second.counted_time += counted_time;
  }

  Launch find(std::uint32_t id) {
    const std::lock_guard lock(mutex_);
    const auto found = launches_.find(id);
    return found != launches_.end() ? found->second : Launch{};
  }

 private:
  std::mutex mutex_;
  std::unordered_map<std::uint32_t, Launch> launches_;
  std::array<std::uint32_t, 1 << 16> order_ = {};
  std::size_t count_ = 0;
};

struct Collector {
  const SharedLibrary& library = cupti_library();
  TW_IMPORT(cuptiActivityGetNextRecord);
  TW_IMPORT(cuptiActivityGetNumDroppedRecords);
  TW_IMPORT(cuptiActivityFlushAll);

  std::vector<Function> driver_functions;
  std::vector<Function> runtime_functions;
  std::optional<Periodic> flusher;
};

template <class Activity>
void record_activity(const Activity& activity, Kind kind, std::string_view name, std::uint64_t bytes,
                     std::string_view detail = {}) {
  const Launches::Launch launch = lasting<Launches>().find(activity.correlationId);
  Event event{.kind = kind,
              .begin = static_cast<Time>(activity.start),
              .end = static_cast<Time>(activity.end),
              .queued = launch.origin.time,
              .amount = static_cast<double>(bytes)};
  if (launch.counted_time > 0) {  // it ran inside its launch call
    event.begin = launch.returned - launch.counted_time;
    event.end = launch.returned;
  }
  if (event.begin == 0 || event.end < event.begin) {
    notice("CUDA work that has no times is left out: it may not have finished at exit");
    return;
  }
  event.submitted = launch.returned != 0 ? std::min(launch.returned, event.begin) : event.begin;
  const std::string place = fmt::format("cuda:{}, stream {}", activity.deviceId, activity.streamId);
  record_device_work({event, name, place, {}, detail}, launch.origin);
}

std::string_view direction_of(std::uint8_t copy_kind) {
  switch (copy_kind) {
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOD:
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOA:
      return kHostToDevice;
    case CUPTI_ACTIVITY_MEMCPY_KIND_DTOH:
    case CUPTI_ACTIVITY_MEMCPY_KIND_ATOH:
      return kDeviceToHost;
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOH:
    case CUPTI_ACTIVITY_MEMCPY_KIND_UNKNOWN:
      return kAnyCopy;
    default:
      return kDeviceToDevice;
  }
}

std::string describe_launch(const CUpti_ActivityKernel9& kernel) {
  return fmt::format("grid {}x{}x{}, block {}x{}x{}, {} registers, {} bytes shared{}", +kernel.gridX,
                     +kernel.gridY, +kernel.gridZ, +kernel.blockX, +kernel.blockY, +kernel.blockZ,
                     +kernel.registersPerThread, kernel.staticSharedMemory + kernel.dynamicSharedMemory,
                     kernel.graphId != 0 ? ", in a graph" : "");
}

// Later versions of each structure only add fields at the end.
void record_activity(const CUpti_Activity& activity) {
  if (activity.kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL || activity.kind == CUPTI_ACTIVITY_KIND_KERNEL) {
    const auto& kernel = reinterpret_cast<const CUpti_ActivityKernel9&>(activity);
    record_activity(kernel, Kind::kernel, kernel.name != nullptr ? kernel.name : "(unnamed)",
                    kernel.staticSharedMemory + kernel.dynamicSharedMemory,
                    settings().trace ? describe_launch(kernel) : "");
  } else if (activity.kind == CUPTI_ACTIVITY_KIND_MEMCPY) {
    const auto& copy = reinterpret_cast<const CUpti_ActivityMemcpy5&>(activity);
    record_activity(copy, Kind::transfer, direction_of(copy.copyKind), copy.bytes);
  } else if (activity.kind == CUPTI_ACTIVITY_KIND_MEMCPY2) {
    const auto& copy = reinterpret_cast<const CUpti_ActivityMemcpyPtoP4&>(activity);
    record_activity(copy, Kind::transfer, "device to peer", copy.bytes);
  } else if (activity.kind == CUPTI_ACTIVITY_KIND_MEMSET) {
    const auto& fill = reinterpret_cast<const CUpti_ActivityMemset4&>(activity);
    record_activity(fill, Kind::transfer, kFill, fill.bytes);
  }
}

void lend_buffer(std::uint8_t** buffer, std::size_t* size, std::size_t* most_records) {
  *buffer = new std::uint8_t[kBufferBytes];
  *size = kBufferBytes;
  *most_records = 0;
}

void read_buffer(CUcontext context, std::uint32_t stream, std::uint8_t* buffer, std::size_t /*size*/,
                 std::size_t used) {
  const std::unique_ptr<std::uint8_t[]> owner(buffer);
  const auto& collector = lasting<Collector>();
  CUpti_Activity* activity = nullptr;
  while (collector.cuptiActivityGetNextRecord(buffer, used, &activity) == CUPTI_SUCCESS)
    record_activity(*activity);
  std::size_t dropped = 0;
  collector.cuptiActivityGetNumDroppedRecords(context, stream, &dropped);
  if (dropped > 0) notice("CUPTI dropped records, so the counts of CUDA kernels are too low");
}

/// The runtime calls the driver; only the outer call is the program's.
thread_local int call_depth = 0;
thread_local Time call_begin = 0;

void on_call(const Function& function, const CUpti_CallbackData& call) {
  if (call.callbackSite == CUPTI_API_ENTER) {
    if (call_depth++ == 0) call_begin = now();
    if (function.launches) {
      count_before_launch(function.name, call);
      lasting<Launches>().begin(call.correlationId);
    }
    return;
  }
  if (call_depth == 0) return;  // the call that loaded us
  if (function.launches) {
    const auto paused = pause_counting();  // until the time is in its place
    lasting<Launches>().end(call.correlationId, count_after_launch(call));
  }
  if (--call_depth > 0) return;
  const Event event = since(Kind::call, call_begin);
  record({event,
          call.functionName,
          "CUDA",
          {},
          settings().calls ? describe_cuda_call(function.name, call) : ""});
}

void on_resource(CUpti_CallbackId id, const CUpti_ResourceData& resource) {
  if (id == CUPTI_CBID_RESOURCE_MODULE_LOADED && settings().disassemble) {
    const auto& module = *static_cast<const CUpti_ModuleResourceData*>(resource.resourceDescriptor);
    keep_code({module.pCubin, module.cubinSize});
  } else if (id == CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING) {
    stop_counting(resource.context);
  }
}

void on_callback(void* /*user*/, CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* data) {
  if (domain == CUPTI_CB_DOMAIN_RESOURCE)
    return on_resource(id, *static_cast<const CUpti_ResourceData*>(data));
  const auto& collector = lasting<Collector>();
  const auto& functions =
      domain == CUPTI_CB_DOMAIN_DRIVER_API ? collector.driver_functions : collector.runtime_functions;
  on_call(functions[id], *static_cast<const CUpti_CallbackData*>(data));
}

/// Frameworks make these calls many times for each kernel. They do no work, and recording them would.
bool only_reads_state(std::string_view name) {
  const std::string_view stem = name.substr(0, name.find('_'));
  for (const char* reader : {"cudaGetDevice", "cudaGetLastError", "cudaPeekAtLastError", "cuCtxGetCurrent",
                             "cuCtxGetDevice", "cuDevicePrimaryCtxGetState", "cuGetProcAddress"}) {
    if (stem == reader) return true;
  }
  return false;
}

void subscribe_to_calls(CUpti_SubscriberHandle subscriber, CUpti_CallbackDomain domain,
                        std::vector<Function>& functions) {
  constexpr CUpti_CallbackId kMostFunctions = 2048;  // a newer CUPTI than our headers knows more of them
  const SharedLibrary& library = cupti_library();
  TW_IMPORT(cuptiGetCallbackName);
  TW_IMPORT(cuptiEnableCallback);
  functions.resize(kMostFunctions);
  for (CUpti_CallbackId id = 1; id < kMostFunctions; ++id) {
    const char* text = nullptr;
    if (cuptiGetCallbackName(domain, id, &text) != CUPTI_SUCCESS || text == nullptr) continue;
    const auto has = [&](const char* word) { return std::strstr(text, word) != nullptr; };
    functions[id] = {text, has("Launch") || has("Memcpy") || has("Memset")};
    if (settings().calls || !only_reads_state(text)) cuptiEnableCallback(1, subscriber, domain, id);
  }
}

void start_collecting() {
  auto& collector = lasting<Collector>();
  CUpti_SubscriberHandle subscriber = nullptr;
  TW_CUPTI(cuptiSubscribe, &subscriber, on_callback, nullptr);
  subscribe_to_calls(subscriber, CUPTI_CB_DOMAIN_DRIVER_API, collector.driver_functions);
  subscribe_to_calls(subscriber, CUPTI_CB_DOMAIN_RUNTIME_API, collector.runtime_functions);
  for (const auto id : {CUPTI_CBID_RESOURCE_MODULE_LOADED, CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING})
    TW_CUPTI(cuptiEnableCallback, 1, subscriber, CUPTI_CB_DOMAIN_RESOURCE, id);

  TW_CUPTI(cuptiActivityRegisterTimestampCallback, [] { return static_cast<std::uint64_t>(now()); });
  TW_CUPTI(cuptiActivityRegisterCallbacks, lend_buffer, read_buffer);
  // Timing kernels that overlap adds instructions to them, which the counters would see.
  const bool counts_kernels = settings().wants_counters() && !settings().sample;
  for (const auto kind :
       {counts_kernels ? CUPTI_ACTIVITY_KIND_KERNEL : CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
        CUPTI_ACTIVITY_KIND_MEMCPY, CUPTI_ACTIVITY_KIND_MEMCPY2, CUPTI_ACTIVITY_KIND_MEMSET})
    TW_CUPTI(cuptiActivityEnable, kind);

  // CUPTI alone hands over only full buffers, which a program that dies would lose.
  collector.flusher.emplace(kFlushPeriod, [] {
    const auto paused = pause_counting();
    lasting<Collector>().cuptiActivityFlushAll(0);
  });
  at_process_exit([] {
    lasting<Collector>().flusher.reset();
    lasting<Collector>().cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
  });
}

}  // namespace

TW_ENTRY_POINT int InitializeInjection() {
  try {
    if (!settings().folder.empty()) start_collecting();
  } catch (const std::exception& error) {
    notice(std::string("CUDA is not profiled: ") + error.what());
  }
  return 1;
}

}  // namespace tw::profile::cuda
