#pragma once

#include "common/tally.hpp"

// What a factorization or a solve takes depends on the routine that the program calls, and on its matrices.
// What a large product takes depends on what is in the cache, and on the power that the GPU has left. The
// tuner knows none of this, so `tune -- PROGRAM` times a few of the program's own calls.
namespace tw::cublas {

/// Times the forwarded call that is made in its scope, if it is that problem's turn. It never waits for the
/// GPU: a later call of the problem collects the time.
class CallClock {
 public:
  static bool is_wanted_for(const Problem& problem);

  CallClock(dropin::Api api, const Problem& problem, dropin::DeviceTag device, unsigned long long context,
            void* stream) noexcept;
  ~CallClock();
  CallClock(const CallClock&) = delete;
  CallClock& operator=(const CallClock&) = delete;

 private:
  struct Samples;
  /// Counts the call, and collects the last time. Null unless this call is to be timed.
  static Samples* claim_turn(dropin::Api api, const Problem& problem, dropin::DeviceTag device,
                             unsigned long long context);

  Samples* samples_ = nullptr;  ///< Only while a call is being timed.
  void* stream_ = nullptr;
};

}  // namespace tw::cublas
