#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "runtime/handle.hpp"

namespace tw {

/// Anything that computes a problem on given operands: one of our plans, or a peer.
struct Contestant {
  std::function<void(const Arguments&, const Submission&)> run;
  /// It works on host memory (cblas): its Addresses are host pointers, and `run` returns when it is done.
  bool on_host = false;
};

/// One of our loaded schedules as a contestant.
Contestant contestant_of(std::shared_ptr<const Executable> executable);

struct Timing {
  double us = 0;      ///< The median time of one call.
  double spread = 0;  ///< The interquartile range of the samples, over the median.
};

struct Effort {
  int samples = 7;
  double sample_us = 2000;  ///< A sample repeats the call for about this long, and at least once.
};

/// Checks and times contestants on one problem, which is normalized and not empty, on buffers of its own.
/// On CUDA, contestants get a workspace as large as the handle's scratch limit.
class Trial {
 public:
  /// Throws TW_OUT_OF_MEMORY, with the bytes needed, where the problem is too large for the device.
  Trial(Handle& handle, const Problem& problem);
  ~Trial();

  /// Throws as the constructor would for a problem that the device cannot hold, without allocating.
  static void require_room(const DeviceInfo& device, const Problem& problem);

  /// Nothing if the whole output is right, else what is wrong and where.
  std::optional<std::string> check(const Contestant& contestant);
  /// Interleaves the contestants, on random data rotated past the last-level cache, with alpha 1, and
  /// beta 0 unless the problem reads C.
  std::vector<Timing> time(std::span<const Contestant> contestants, Effort effort = {});
  /// Until the next check, timing has zeros outside this triangle of an operand.
  void keep_triangle(Slot slot, Uplo triangle);
  /// Runs a contestant once. False if it throws TW_UNSUPPORTED, as peers do for a case that they lack.
  bool supports(const Contestant& contestant);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace tw
