#pragma once

#include <atomic>
#include <memory>

#include "profile/collect/recorder.hpp"

// The ranges that are open on each thread. Work on a device is charged to those open at its launch.
namespace tw::profile {

struct Scope {
  std::string ranges;       ///< As in a Record.
  std::string matrix_call;  ///< The problem's key, inside a matrix call that a device computes.
  mutable std::atomic<bool> has_worked = false;
};

/// Where and when work was handed to a device.
struct Origin {
  /// This thread, now.
  static Origin here();

  std::int32_t thread = 0;
  Time time = 0;
  std::shared_ptr<const Scope> scope;
};

/// Records a kernel or a transfer, and charges it to its origin.
void record_device_work(Record work, const Origin& origin);

/// Each `domain` has a stack of its own. Both return the range's depth in it, or -1 if there is none to pop.
int push_range(const void* domain, std::string_view name);
int pop_range(const void* domain);

}  // namespace tw::profile
