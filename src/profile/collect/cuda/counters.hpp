#pragma once

#include "profile/collect/cuda/cupti.hpp"
#include "profile/collect/recorder.hpp"

// Hardware counters for `--metrics`, `--instructions` and `--sample`. Where they cannot be had, these leave a
// notice and do nothing more.
namespace tw::profile::cuda {

#ifdef TILEWRIGHT_WITH_CUPTI_COUNTERS
void count_before_launch(std::string_view function, const CUpti_CallbackData& call);
void count_after_launch(const CUpti_CallbackData& call);
void stop_counting(CUcontext context);
#else
inline void count_before_launch(std::string_view /*function*/, const CUpti_CallbackData& /*call*/) {
  if (settings().wants_counters())
    notice("this build cannot read CUDA's hardware counters: that takes CUDA 12.6");
}
inline void count_after_launch(const CUpti_CallbackData& /*call*/) {}
inline void stop_counting(CUcontext /*context*/) {}
#endif

}  // namespace tw::profile::cuda
