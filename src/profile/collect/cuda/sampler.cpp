#include "profile/collect/cuda/sampler.hpp"

#include "profile/collect/recorder.hpp"

namespace tw::profile::cuda {
namespace {

/// About a millisecond. An A100 cannot sample by time.
constexpr std::uint64_t kClocksInSample = 1 << 20;
constexpr std::uint32_t kSamplesAtOnce = 512;
constexpr std::size_t kHardwareBufferBytes = std::size_t{64} << 20;

std::vector<std::uint8_t> counters_to_sample(std::size_t device) {
  auto query = TW_PARAMS(CUpti_PmSampling_GetCounterAvailability, .deviceIndex = device);
  TW_CUPTI(cuptiPmSamplingGetCounterAvailability, &query);
  std::vector<std::uint8_t> image(query.counterAvailabilityImageSize);
  query.pCounterAvailabilityImage = image.data();
  TW_CUPTI(cuptiPmSamplingGetCounterAvailability, &query);
  return image;
}

std::vector<std::string> wanted_over_time() {
  if (!settings().metrics.empty()) return settings().metrics;
  std::vector<std::string> names = {"sm__cycles_active", "sm__pipe_tensor_cycles_active_realtime",
                                    "dram__read_throughput", "dram__write_throughput"};
  for (std::string& name : names) name += ".avg.pct_of_peak_sustained_elapsed";
  return names;
}

}  // namespace

CounterSampler::CounterSampler(int device, const std::string& chip)
    : device_(fmt::format("cuda:{}", device)),
      metrics_(CUPTI_PROFILER_TYPE_PM_SAMPLING, chip, counters_to_sample(device), wanted_over_time()) {
  for (const std::string& name : settings().metrics) {
    if (!metrics_.has(name)) notice(fmt::format("{} cannot sample the metric {}", device_, name));
  }
  std::vector<const char*> names = metrics_.names();
  if (names.empty()) fail(TW_UNSUPPORTED, "there is nothing to sample");
  if (metrics_.passes() > 1) fail(TW_UNSUPPORTED, "these metrics cannot be sampled together; name fewer");

  const SharedLibrary& library = cupti_library();
  TW_IMPORT(cuptiPmSamplingDisable);
  auto enabling = TW_PARAMS(CUpti_PmSampling_Enable, .deviceIndex = static_cast<std::size_t>(device));
  TW_CUPTI(cuptiPmSamplingEnable, &enabling);
  sampling_.reset(enabling.pPmSamplingObject, [cuptiPmSamplingDisable](CUpti_PmSampling_Object* object) {
    auto disabling = TW_PARAMS(CUpti_PmSampling_Disable, .pPmSamplingObject = object);
    cuptiPmSamplingDisable(&disabling);
  });

  const std::vector<std::uint8_t> configuration = metrics_.configuration();
  auto setting = TW_PARAMS(CUpti_PmSampling_SetConfig, .pPmSamplingObject = sampling_.get(),
                           .configSize = configuration.size(), .pConfig = configuration.data(),
                           .hardwareBufferSize = kHardwareBufferBytes, .samplingInterval = kClocksInSample,
                           .triggerMode = CUPTI_PM_SAMPLING_TRIGGER_MODE_GPU_SYSCLK_INTERVAL);
  TW_CUPTI(cuptiPmSamplingSetConfig, &setting);
  auto size =
      TW_PARAMS(CUpti_PmSampling_GetCounterDataSize, .pPmSamplingObject = sampling_.get(),
                .pMetricNames = names.data(), .numMetrics = names.size(), .maxSamples = kSamplesAtOnce);
  TW_CUPTI(cuptiPmSamplingGetCounterDataSize, &size);
  data_.resize(size.counterDataSize);

  auto starting = TW_PARAMS(CUpti_PmSampling_Start, .pPmSamplingObject = sampling_.get());
  TW_CUPTI(cuptiPmSamplingStart, &starting);
  sampled_until_ = now();
  reader_.emplace(std::chrono::milliseconds(100), [this] { drain(); });
}

CounterSampler::~CounterSampler() {
  reader_.reset();
  auto stopping = TW_PARAMS(CUpti_PmSampling_Stop, .pPmSamplingObject = sampling_.get());
  cupti_library().find<decltype(cuptiPmSamplingStop)>("cuptiPmSamplingStop")(&stopping);
  drain();
}

void CounterSampler::drain() try {
  const std::vector<const char*> names = metrics_.names();
  for (bool more = true; more;) {
    auto clearing =
        TW_PARAMS(CUpti_PmSampling_CounterDataImage_Initialize, .pPmSamplingObject = sampling_.get(),
                  .counterDataSize = data_.size(), .pCounterData = data_.data());
    TW_CUPTI(cuptiPmSamplingCounterDataImageInitialize, &clearing);
    auto decoding = TW_PARAMS(CUpti_PmSampling_DecodeData, .pPmSamplingObject = sampling_.get(),
                              .pCounterDataImage = data_.data(), .counterDataImageSize = data_.size());
    TW_CUPTI(cuptiPmSamplingDecodeData, &decoding);
    more = decoding.decodeStopReason == CUPTI_PM_SAMPLING_DECODE_STOP_REASON_COUNTER_DATA_FULL;
    auto held = TW_PARAMS(CUpti_PmSampling_GetCounterDataInfo, .pCounterDataImage = data_.data(),
                          .counterDataImageSize = data_.size());
    TW_CUPTI(cuptiPmSamplingGetCounterDataInfo, &held);

    for (std::size_t i = 0; i < held.numCompletedSamples; ++i) {
      auto sample = TW_PARAMS(CUpti_PmSampling_CounterData_GetSampleInfo,
                              .pPmSamplingObject = sampling_.get(), .pCounterDataImage = data_.data(),
                              .counterDataImageSize = data_.size(), .sampleIndex = i);
      TW_CUPTI(cuptiPmSamplingCounterDataGetSampleInfo, &sample);
      // CUPTI converts these with the same callback as a kernel's times.
      const Time begin = std::exchange(sampled_until_, static_cast<Time>(sample.endTimestamp));
      const std::vector<double> values = metrics_.evaluate(data_, i);
      for (std::size_t j = 0; j < names.size(); ++j)
        record({{.kind = Kind::sample, .begin = begin, .amount = values[j]}, names[j], device_});
    }
  }
} catch (const std::exception& error) {
  notice(fmt::format("samples of {} are missing: {}", device_, error.what()));
}

}  // namespace tw::profile::cuda
