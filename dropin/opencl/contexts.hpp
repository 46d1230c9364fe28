#pragma once

#include <CL/cl.h>

#include "common/dropin.hpp"
#include "problem/call.hpp"
#include "runtime/handle.hpp"

namespace tw::dropin {

/// Our kernels and scratch for one device in one of the program's contexts, which it keeps alive.
class ProgramContext {
 public:
  /// Throws an Error for a bad queue.
  static std::shared_ptr<ProgramContext> of(cl_command_queue queue);
  /// Calls that are under way are not disturbed.
  static void release_all();

  explicit ProgramContext(const std::shared_ptr<Device>& device);

  const Device& device() const { return handle_.device(); }
  /// Checks a call, and offers its problem for tuning. Throws an Error.
  Call accept(Api api, const tw_call& given) const;
  /// Only an Error with TW_DEVICE_ERROR may come after something was enqueued.
  void run(Api api, const Call& call);

 private:
  Handle handle_;
  Addressing addressing_;
  DeviceTag tag_;
};

}  // namespace tw::dropin
