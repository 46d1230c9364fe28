#pragma once

#include <atomic>
#include <mutex>
#include <unordered_map>

#include "common/tally.hpp"
#include "problem/call.hpp"
#include "runtime/handle.hpp"

// The host sees neither how often a graph is replayed, nor what a call's operands hold. So while `tune`
// records, small kernels in the program's streams count both into the tally. See `kernels/cuda/watch.cu`.
namespace tw::cublas {

/// For one context. Thread-safe.
class CallWatch {
 public:
  CallWatch(Handle& handle, dropin::DeviceTag device) : handle_(handle), device_(device) {}

  /// Goes before a call that is forwarded. `capture` is the driver's id of the capture that the stream is in.
  /// After any failure it watches no more, and the program goes on.
  void watch(dropin::Api api, const Call& call, void* stream, std::optional<unsigned long long> capture);

 private:
  /// These two enter a call in the tally, and return the counters that a kernel must write, if any.
  std::optional<Address> note_capture(dropin::Api api, const Problem& problem, unsigned long long capture);
  Address note_operands(dropin::Api api, const Problem& problem);
  void map_counters();
  void launch(const char* entry, int threads, std::vector<Argument> parameters, Arguments arguments,
              Address counters, void* stream);

  Handle& handle_;
  dropin::DeviceTag device_;
  std::atomic<bool> has_failed_ = false;
  std::mutex mutex_;  ///< Never held over a launch, since a full stream makes its thread wait.
  /// A mapping of its own, since a context that ends takes the GPU's view of its mapping with it.
  dropin::Tally tally_;
  std::shared_ptr<void> pinned_;
  Index* counters_ = nullptr;  ///< As the GPU sees them.
  std::unordered_map<unsigned long long, Index> counter_of_capture_;
  std::unordered_map<Problem, Index, ProblemHash> counters_of_problem_;
};

}  // namespace tw::cublas
