#pragma once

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
  Address address_of(Index counter);
  void count_replays(dropin::Api api, const Problem& problem, void* stream, unsigned long long capture);
  void count_triangles(dropin::Api api, const Call& call, void* stream);

  Handle& handle_;
  dropin::DeviceTag device_;
  std::mutex mutex_;
  bool has_failed_ = false;
  /// A mapping of its own, since a context that ends takes the GPU's view of its mapping with it.
  dropin::Tally tally_;
  std::shared_ptr<void> pinned_;
  Address counters_;
  std::unordered_map<unsigned long long, Index> counter_of_capture_;
  std::unordered_map<Problem, Index, ProblemHash> counters_of_problem_;
};

}  // namespace tw::cublas
