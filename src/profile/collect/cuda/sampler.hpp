#pragma once

#include <cupti_pmsampling.h>

#include "profile/collect/cuda/metric_set.hpp"
#include "profile/periodic.hpp"

namespace tw::profile::cuda {

/// Records one GPU's counters over time, for as long as it lives.
class CounterSampler {
 public:
  CounterSampler(int device, const std::string& chip);
  ~CounterSampler();
  CounterSampler(const CounterSampler&) = delete;
  CounterSampler& operator=(const CounterSampler&) = delete;

 private:
  void drain();

  std::string device_;
  MetricSet metrics_;
  std::shared_ptr<CUpti_PmSampling_Object> sampling_;
  std::vector<std::uint8_t> data_;
  Time sampled_until_ = 0;
  std::optional<Periodic> reader_;
};

}  // namespace tw::profile::cuda
