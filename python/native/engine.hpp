#pragma once

#include "common/tally.hpp"
#include "problem/call.hpp"
#include "runtime/handle.hpp"

namespace tw::python {

/// Our kernels on one of the program's GPUs, and a stream for callers who have none.
class Engine {
 public:
  explicit Engine(const std::shared_ptr<Device>& device);

  Handle& handle() { return handle_; }
  void* own_stream() const { return stream_->native(); }
  /// Enqueues, counts and logs one of the package's calls. On `own_stream` it also waits.
  void run(const Call& call);

 private:
  Handle handle_;
  std::unique_ptr<Stream> stream_;
  dropin::DeviceTag tag_;
};

/// Made at its first use, and never destroyed, so that no driver is called at exit.
Engine& engine_for(std::int32_t gpu);

}  // namespace tw::python
