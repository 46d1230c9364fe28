#include "profile/collect/cuda/metric_set.hpp"

#include <cupti_profiler_target.h>
#include <cupti_target.h>

#include <algorithm>
#include <filesystem>

#include "profile/collect/recorder.hpp"

namespace tw::profile::cuda {
namespace {

using HostObject = std::shared_ptr<CUpti_Profiler_Host_Object>;

HostObject new_host_object(CUpti_ProfilerType type, const std::string& chip,
                           const std::vector<std::uint8_t>& availability) {
  auto host = TW_PARAMS(CUpti_Profiler_Host_Initialize, .profilerType = type, .pChipName = chip.c_str(),
                        .pCounterAvailabilityImage = availability.empty() ? nullptr : availability.data());
  TW_CUPTI(cuptiProfilerHostInitialize, &host);
  const SharedLibrary& library = cupti_library();
  TW_IMPORT(cuptiProfilerHostDeinitialize);
  return {host.pHostObject, [cuptiProfilerHostDeinitialize](CUpti_Profiler_Host_Object* object) {
            auto closing = TW_PARAMS(CUpti_Profiler_Host_Deinitialize, .pHostObject = object);
            cuptiProfilerHostDeinitialize(&closing);
          }};
}

CUptiResult add_metrics(const HostObject& host, std::vector<const char*> names) {
  auto adding = TW_PARAMS(CUpti_Profiler_Host_ConfigAddMetrics, .pHostObject = host.get(),
                          .ppMetricNames = names.data(), .numMetrics = names.size());
  const SharedLibrary& library = cupti_library();
  TW_IMPORT(cuptiProfilerHostConfigAddMetrics);
  return cuptiProfilerHostConfigAddMetrics(&adding);
}

void start_counter_library() {
  // CUPTI opens this by its bare name, though it lies beside CUPTI and need not be on the search path.
  Dl_info cupti;
  if (dladdr(cupti_library().get<void>("cuptiProfilerInitialize"), &cupti) != 0)
    SharedLibrary::open({std::filesystem::path(cupti.dli_fname).replace_filename("libnvperf_host.so")});
  auto start = TW_PARAMS(CUpti_Profiler_Initialize);
  TW_CUPTI(cuptiProfilerInitialize, &start);
}

}  // namespace

std::string open_counters(int device) {
  [[maybe_unused]] static const bool started = (start_counter_library(), true);
  auto chip = TW_PARAMS(CUpti_Device_GetChipName, .deviceIndex = static_cast<std::size_t>(device));
  TW_CUPTI(cuptiDeviceGetChipName, &chip);
  return chip.pChipName;
}

MetricSet::MetricSet(CUpti_ProfilerType type, const std::string& chip,
                     const std::vector<std::uint8_t>& availability, const std::vector<std::string>& wanted)
    : host_(new_host_object(type, chip, availability)) {
  // One bad name spoils a host object, and metrics share a pass only if they are added in one call.
  for (const std::string& name : wanted) {
    if (!has(name) && add_metrics(new_host_object(type, chip, availability), {name.c_str()}) == CUPTI_SUCCESS)
      names_.push_back(name);
  }
  if (!names_.empty()) check(add_metrics(host_, names()), "cuptiProfilerHostConfigAddMetrics");
}

bool MetricSet::has(std::string_view name) const { return std::ranges::find(names_, name) != names_.end(); }

std::vector<const char*> MetricSet::names() const {
  std::vector<const char*> pointers(names_.size());
  std::ranges::transform(names_, pointers.begin(), [](const std::string& name) { return name.c_str(); });
  return pointers;
}

std::vector<std::uint8_t> MetricSet::configuration() const {
  auto size = TW_PARAMS(CUpti_Profiler_Host_GetConfigImageSize, .pHostObject = host_.get());
  TW_CUPTI(cuptiProfilerHostGetConfigImageSize, &size);
  std::vector<std::uint8_t> image(size.configImageSize);
  auto filling = TW_PARAMS(CUpti_Profiler_Host_GetConfigImage, .pHostObject = host_.get(),
                           .configImageSize = image.size(), .pConfigImage = image.data());
  TW_CUPTI(cuptiProfilerHostGetConfigImage, &filling);
  return image;
}

std::size_t MetricSet::passes() const {
  std::vector<std::uint8_t> image = configuration();
  auto count = TW_PARAMS(CUpti_Profiler_Host_GetNumOfPasses, .configImageSize = image.size(),
                         .pConfigImage = image.data());
  TW_CUPTI(cuptiProfilerHostGetNumOfPasses, &count);
  return count.numOfPasses;
}

std::vector<double> MetricSet::evaluate(std::span<const std::uint8_t> data, std::size_t index) const {
  std::vector<const char*> metrics = names();
  std::vector<double> values(metrics.size());
  auto evaluation = TW_PARAMS(CUpti_Profiler_Host_EvaluateToGpuValues, .pHostObject = host_.get(),
                              .pCounterDataImage = data.data(), .counterDataImageSize = data.size(),
                              .rangeIndex = index, .ppMetricNames = metrics.data(),
                              .numMetrics = metrics.size(), .pMetricValues = values.data());
  TW_CUPTI(cuptiProfilerHostEvaluateToGpuValues, &evaluation);
  return values;
}

void MetricSet::list(const char* device, MetricVisitor visit, void* context) const {
  // A metric is named with a suffix that says how to sum it up; these are the usual ones.
  for (const auto& [type, suffix] :
       {std::pair(CUPTI_METRIC_TYPE_COUNTER, ".sum"), std::pair(CUPTI_METRIC_TYPE_RATIO, ".ratio"),
        std::pair(CUPTI_METRIC_TYPE_THROUGHPUT, ".avg.pct_of_peak_sustained_elapsed")}) {
    auto all = TW_PARAMS(CUpti_Profiler_Host_GetBaseMetrics, .pHostObject = host_.get(), .metricType = type);
    TW_CUPTI(cuptiProfilerHostGetBaseMetrics, &all);
    for (const std::string& name :
         std::vector<std::string>(all.ppMetricNames, all.ppMetricNames + all.numMetrics)) {
      auto about = TW_PARAMS(CUpti_Profiler_Host_GetMetricProperties, .pHostObject = host_.get(),
                             .pMetricName = name.c_str());
      TW_CUPTI(cuptiProfilerHostGetMetricProperties, &about);
      visit(context, device, (name + suffix).c_str(), about.pDimUnit != nullptr ? about.pDimUnit : "",
            about.pDescription != nullptr ? about.pDescription : "");
    }
  }
}

/// Returns null, or why the list is cut short.
TW_ENTRY_POINT const char* tw_profile_list_cuda_metrics(MetricVisitor visit, void* context) {
  if (!SharedLibrary::open({"libcuda.so.1"})) return nullptr;
  try {
    const SharedLibrary& library = driver_library();
    TW_IMPORT(cuInit);
    TW_IMPORT(cuDeviceGetCount);
    int devices = 0;
    if (cuInit(0) != CUDA_SUCCESS || cuDeviceGetCount(&devices) != CUDA_SUCCESS) return nullptr;
    for (int i = 0; i < devices; ++i)
      MetricSet(CUPTI_PROFILER_TYPE_RANGE_PROFILER, open_counters(i), {}, {})
          .list(fmt::format("cuda:{}", i).c_str(), visit, context);
    return nullptr;
  } catch (const std::exception& error) {
    return lasting<std::string>().assign(error.what()).c_str();
  }
}

}  // namespace tw::profile::cuda
