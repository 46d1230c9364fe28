#pragma once

#include <mutex>

#include "profile/collect/cuda/cupti.hpp"
#include "profile/collect/recorder.hpp"

// Hardware counters for `--metrics`, `--instructions` and `--sample`. Where they cannot be had, these leave a
// notice and do nothing more.
namespace tw::profile::cuda {

#ifdef TILEWRIGHT_WITH_CUPTI_COUNTERS
void count_before_launch(std::string_view function, const CUpti_CallbackData& call);
/// Returns how long a counted kernel ran, which its activity record does not say; 0 for any other call.
Time count_after_launch(const CUpti_CallbackData& call);
/// Waits for a counted launch to end, and holds back the next.
std::unique_lock<std::recursive_mutex> pause_counting();
void stop_counting(CUcontext context);
#else
inline void count_before_launch(std::string_view /*function*/, const CUpti_CallbackData& /*call*/) {
  if (settings().wants_counters())
    notice("this build cannot read CUDA's hardware counters: that takes CUDA 12.6");
}
inline Time count_after_launch(const CUpti_CallbackData& /*call*/) { return 0; }
inline std::unique_lock<std::recursive_mutex> pause_counting() { return {}; }
inline void stop_counting(CUcontext /*context*/) {}
#endif

}  // namespace tw::profile::cuda
