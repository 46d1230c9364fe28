#include "profile/collect/cuda/counters.hpp"

#include <cupti.h>
#include <cupti_range_profiler.h>

#include <algorithm>
#include <map>
#include <utility>

#include "profile/collect/cuda/sampler.hpp"
#include "profile/collect/recorder.hpp"

namespace tw::profile::cuda {
namespace {

constexpr std::string_view kDuration = "gpu__time_duration.sum";  // in nanoseconds

/// Warp instructions, but for the second. A chip that lacks one goes without it.
const std::pair<const char*, const char*> kInstructionClasses[] = {
    {"smsp__inst_executed.sum", "all"},
    {"smsp__thread_inst_executed.sum", "all, by thread"},
    {"smsp__inst_executed_pipe_alu.sum", "integer and logic"},
    {"smsp__inst_executed_pipe_fma.sum", "multiply-add"},
    {"smsp__inst_executed_pipe_fp64.sum", "f64"},
    {"smsp__inst_executed_pipe_tensor.sum", "tensor"},
    {"smsp__inst_executed_pipe_lsu.sum", "load and store"},
    {"smsp__inst_executed_op_branch.sum", "branch"}};

std::vector<std::uint8_t> counters_of(CUcontext context) {
  auto query = TW_PARAMS(CUpti_Profiler_GetCounterAvailability, .ctx = context);
  TW_CUPTI(cuptiProfilerGetCounterAvailability, &query);
  std::vector<std::uint8_t> image(query.counterAvailabilityImageSize);
  query.pCounterAvailabilityImage = image.data();
  TW_CUPTI(cuptiProfilerGetCounterAvailability, &query);
  return image;
}

std::vector<std::string> wanted_for_each_kernel() {
  std::vector<std::string> names = settings().metrics;
  for (const auto& [metric, label] : kInstructionClasses) {
    if (settings().instructions) names.emplace_back(metric);
  }
  names.emplace_back(kDuration);
  return names;
}

/// Counts one kernel at a time in one context. CUPTI replays a kernel as often as its counters need.
class KernelCounter {
 public:
  KernelCounter(CUcontext context, int device, const std::string& chip)
      : metrics_(CUPTI_PROFILER_TYPE_RANGE_PROFILER, chip, counters_of(context), wanted_for_each_kernel()) {
    for (const std::string& name : settings().metrics) {
      if (!metrics_.has(name))
        notice(fmt::format("cuda:{} has no metric {}: see --list-metrics", device, name));
    }
    std::vector<const char*> names = metrics_.names();
    if (names.empty()) fail(TW_UNSUPPORTED, "there is nothing to count");
    configuration_ = metrics_.configuration();

    const SharedLibrary& library = cupti_library();
    TW_IMPORT(cuptiRangeProfilerDisable);
    auto enabling = TW_PARAMS(CUpti_RangeProfiler_Enable, .ctx = context);
    TW_CUPTI(cuptiRangeProfilerEnable, &enabling);
    profiler_.reset(enabling.pRangeProfilerObject,
                    [cuptiRangeProfilerDisable](CUpti_RangeProfiler_Object* object) {
                      auto disabling = TW_PARAMS(CUpti_RangeProfiler_Disable, .pRangeProfilerObject = object);
                      cuptiRangeProfilerDisable(&disabling);
                    });
    auto size = TW_PARAMS(CUpti_RangeProfiler_GetCounterDataSize, .pRangeProfilerObject = profiler_.get(),
                          .pMetricNames = names.data(), .numMetrics = names.size(), .maxNumOfRanges = 1,
                          .maxNumRangeTreeNodes = 1);
    TW_CUPTI(cuptiRangeProfilerGetCounterDataSize, &size);
    data_.resize(size.counterDataSize);
  }

  void start() {
    auto clearing =
        TW_PARAMS(CUpti_RangeProfiler_CounterDataImage_Initialize, .pRangeProfilerObject = profiler_.get(),
                  .counterDataSize = data_.size(), .pCounterData = data_.data());
    TW_CUPTI(cuptiRangeProfilerCounterDataImageInitialize, &clearing);
    auto setting =
        TW_PARAMS(CUpti_RangeProfiler_SetConfig, .pRangeProfilerObject = profiler_.get(),
                  .configSize = configuration_.size(), .pConfig = configuration_.data(),
                  .counterDataImageSize = data_.size(), .pCounterDataImage = data_.data(),
                  .range = CUPTI_AutoRange, .replayMode = CUPTI_KernelReplay, .maxRangesPerPass = 1,
                  .numNestingLevels = 1, .minNestingLevel = 1, .targetNestingLevel = 1);
    TW_CUPTI(cuptiRangeProfilerSetConfig, &setting);
    auto starting = TW_PARAMS(CUpti_RangeProfiler_Start, .pRangeProfilerObject = profiler_.get());
    TW_CUPTI(cuptiRangeProfilerStart, &starting);
  }

  /// Records the counts, and returns the kernel's time.
  Time finish(std::string_view kernel) {
    auto stopping = TW_PARAMS(CUpti_RangeProfiler_Stop, .pRangeProfilerObject = profiler_.get());
    TW_CUPTI(cuptiRangeProfilerStop, &stopping);
    auto decoding = TW_PARAMS(CUpti_RangeProfiler_DecodeData, .pRangeProfilerObject = profiler_.get());
    TW_CUPTI(cuptiRangeProfilerDecodeData, &decoding);
    auto held = TW_PARAMS(CUpti_RangeProfiler_GetCounterDataInfo, .pCounterDataImage = data_.data(),
                          .counterDataImageSize = data_.size());
    TW_CUPTI(cuptiRangeProfilerGetCounterDataInfo, &held);
    if (held.numTotalRanges == 0) {
      notice("CUPTI gave no counters for some kernels");
      return 0;
    }

    const std::vector<double> values = metrics_.evaluate(data_, 0);
    const std::vector<const char*> names = metrics_.names();
    Time duration = 0;
    for (std::size_t i = 0; i < names.size(); ++i) {
      const std::string_view name = names[i];
      if (name == kDuration && values[i] > 0) duration = static_cast<Time>(values[i]);
      if (std::ranges::find(settings().metrics, name) != settings().metrics.end())
        record({{.kind = Kind::metric, .amount = values[i]}, kernel, name});
      for (const auto& [metric, label] : kInstructionClasses) {
        if (settings().instructions && name == metric)
          record({{.kind = Kind::instructions, .amount = values[i]}, kernel, label});
      }
    }
    return duration;
  }

 private:
  MetricSet metrics_;
  std::shared_ptr<CUpti_RangeProfiler_Object> profiler_;
  std::vector<std::uint8_t> configuration_;
  std::vector<std::uint8_t> data_;
};

/// A null entry marks a device or context whose counters could not be had.
struct Counting {
  std::recursive_mutex mutex;  ///< Held from before a counted launch until after it.
  std::map<int, std::unique_ptr<CounterSampler>> samplers;
  CUcontext counted_context = nullptr;
  std::unique_ptr<KernelCounter> counter;  ///< A GPU's counters serve one context at a time.
};

thread_local std::uint32_t counted_launch = 0;
thread_local bool is_inside_counters = false;

/// Runs `step`, which may call CUDA and so come back to us. Returns false, with a notice, if it fails.
template <class Step>
bool attempt(Step step) {
  is_inside_counters = true;
  bool done = false;
  try {
    step();
    done = true;
  } catch (const std::exception& error) {
    notice(std::string("CUDA's hardware counters are left out: ") + error.what());
  }
  is_inside_counters = false;
  return done;
}

/// The stream of a driver call that launches one kernel.
std::optional<CUstream> stream_of(std::string_view function, const void* parameters) {
  std::optional<CUstream> stream;
  const std::string_view stem = function.substr(0, function.find('_'));
  if (stem == "cuLaunchKernel") stream = static_cast<const cuLaunchKernel_params*>(parameters)->hStream;
  if (stem == "cuLaunchKernelEx")
    stream = static_cast<const cuLaunchKernelEx_params*>(parameters)->config->hStream;
  if (stem == "cuLaunchCooperativeKernel")
    stream = static_cast<const cuLaunchCooperativeKernel_params*>(parameters)->hStream;
  if (stream == nullptr && function.ends_with("_ptsz")) stream = CU_STREAM_PER_THREAD;
  return stream;
}

int device_of(CUcontext context) {
  std::uint32_t device = 0;
  TW_CUPTI(cuptiGetDeviceId, context, &device);
  return static_cast<int>(device);
}

bool is_capturing(CUstream stream) {
  const SharedLibrary& library = driver_library();
  TW_IMPORT(cuStreamIsCapturing);
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  return cuStreamIsCapturing(stream, &status) != CUDA_SUCCESS || status != CU_STREAM_CAPTURE_STATUS_NONE;
}

}  // namespace

void count_before_launch(std::string_view function, const CUpti_CallbackData& call) {
  if (!settings().wants_counters() || is_inside_counters || call.context == nullptr) return;
  auto& counting = lasting<Counting>();
  std::unique_lock lock(counting.mutex);
  if (settings().sample) {
    if (std::exchange(counting.counted_context, call.context) == call.context) return;
    attempt([&] {
      const int device = device_of(call.context);
      if (!counting.samplers.try_emplace(device).second) return;
      counting.samplers[device] = std::make_unique<CounterSampler>(device, open_counters(device));
      at_process_exit([] { lasting<Counting>().samplers.clear(); });
    });
    return;
  }

  if (function.starts_with("cuGraphLaunch")) notice("kernels in CUDA graphs are timed, but have no counters");
  const std::optional<CUstream> stream = stream_of(function, call.functionParams);
  if (!stream) return;
  const bool fine = attempt([&] {
    if (is_capturing(*stream)) return;
    if (std::exchange(counting.counted_context, call.context) != call.context) {
      counting.counter.reset();
      const int device = device_of(call.context);
      counting.counter = std::make_unique<KernelCounter>(call.context, device, open_counters(device));
    }
    if (!counting.counter) return;
    counting.counter->start();
    counted_launch = call.correlationId;
    lock.release();
  });
  if (!fine) counting.counter.reset();
}

Time count_after_launch(const CUpti_CallbackData& call) {
  if (counted_launch == 0 || counted_launch != call.correlationId || is_inside_counters) return 0;
  counted_launch = 0;
  auto& counting = lasting<Counting>();
  const std::lock_guard lock(counting.mutex, std::adopt_lock);
  const char* const kernel = call.symbolName != nullptr ? call.symbolName : "(unnamed)";
  Time duration = 0;
  if (!attempt([&] { duration = counting.counter->finish(kernel); })) counting.counter.reset();

  return duration;
}

std::unique_lock<std::recursive_mutex> pause_counting() {
  if (!settings().wants_counters() || is_inside_counters) return {};
  return std::unique_lock(lasting<Counting>().mutex);
}

void stop_counting(CUcontext context) {
  if (is_inside_counters) return;
  auto& counting = lasting<Counting>();
  const std::lock_guard lock(counting.mutex);
  if (counting.counted_context != context) return;
  counting.counted_context = nullptr;
  counting.counter.reset();
  counting.samplers.clear();
}

}  // namespace tw::profile::cuda
