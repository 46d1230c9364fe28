#include "cublas/call_clock.hpp"

#include <algorithm>
#include <map>
#include <mutex>
#include <thread>
#include <unordered_map>

#include "blas/core/lapack_reading.hpp"
#include "common/dropin.hpp"
#include "common/guest.hpp"
#include "device/cuda/driver.hpp"

namespace tw::cublas {
namespace {

/// Bounds the events of a program whose sizes never repeat.
constexpr std::size_t kMostProblems = 1024;

cuda::Owned<CUevent> new_event() {
  CUcontext context = nullptr;
  cuda::check(cuda::driver().cuCtxGetCurrent(&context), "finding the context");
  return cuda::new_event(context);
}

/// Holds the stream up, so that the call is queued before the clock starts. Else the host's time would count.
void let_host_run_ahead(void* /*unused*/) { std::this_thread::sleep_for(std::chrono::microseconds(100)); }

}  // namespace

struct CallClock::Samples {
  enum class State : std::uint8_t { idle, in_call, queued };

  std::atomic<State> state = State::idle;
  Index calls = 0;
  Index next_turn = 2;  ///< The first call loads the library's kernels. Later turns lie ever further apart.
  cuda::Owned<CUevent> start;
  cuda::Owned<CUevent> stop;
  std::vector<float> sorted_ms;

  /// Returns the median so far, if there is a new time.
  std::optional<double> collect_us() {
    float ms = 0;
    if (state != State::queued ||
        cuda::driver().cuEventElapsedTime(&ms, start.get(), stop.get()) != CUDA_SUCCESS)
      return std::nullopt;
    state = State::idle;
    sorted_ms.insert(std::ranges::upper_bound(sorted_ms, ms), ms);
    return sorted_ms[(sorted_ms.size() - 1) / 2] * 1e3;
  }

  void begin(CUstream stream) {
    if (!start) start = new_event();
    if (!stop) stop = new_event();
    cuda::check(cuda::driver().cuLaunchHostFunc(stream, let_host_run_ahead, nullptr), "holding up a stream");
    cuda::check(cuda::driver().cuEventRecord(start.get(), stream), "recording an event");
  }
};

bool CallClock::is_wanted_for(const Problem& problem) {
  constexpr double kLeastFlops = 2e10;  // about 25 us on the fastest tensor cores
  return dropin::time_depends_on_call(problem) || flops_of(problem) >= kLeastFlops;
}

CallClock::Samples* CallClock::claim_turn(dropin::Api api, const Problem& problem, dropin::DeviceTag device,
                                          unsigned long long context) {
  // Never destroyed: the program may already have destroyed the contexts.
  static auto* const by_context =
      new std::map<unsigned long long, std::unordered_map<Problem, Samples, ProblemHash>>;
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  auto& by_problem = (*by_context)[context];
  if (by_problem.size() >= kMostProblems && !by_problem.contains(problem)) return nullptr;
  Samples& samples = by_problem[problem];
  if (const auto us = samples.collect_us()) dropin::note_device_time(api, problem, device, *us);
  if (++samples.calls < samples.next_turn || samples.state != Samples::State::idle) return nullptr;
  samples.next_turn = samples.calls * 3 / 2;
  samples.state = Samples::State::in_call;
  return &samples;
}

CallClock::CallClock(dropin::Api api, const Problem& problem, dropin::DeviceTag device,
                     unsigned long long context, void* stream) noexcept
    : stream_(stream) {
  const dropin::Unnoticed unnoticed;
  try {
    const cuda::RelaxedCapture relaxed;
    samples_ = claim_turn(api, problem, device, context);
    // Not under the lock, since a full stream makes its thread wait.
    if (samples_ != nullptr) samples_->begin(static_cast<CUstream>(stream));
  } catch (const std::exception&) {
    samples_ = nullptr;  // the problem gets no further turn
  }
}

CallClock::~CallClock() {
  if (samples_ == nullptr) return;
  const dropin::Unnoticed unnoticed;
  const CUresult result = cuda::driver().cuEventRecord(samples_->stop.get(), static_cast<CUstream>(stream_));
  samples_->state = result == CUDA_SUCCESS ? Samples::State::queued : Samples::State::idle;
}

}  // namespace tw::cublas
