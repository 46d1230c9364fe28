#pragma once

#include <mutex>

#include "device/cuda/driver.hpp"
#include "device/device.hpp"

namespace tw::cublas {

/// Under the host's pointer mode, a reduction writes to device memory of ours, and the call waits for the
/// copy from there, as cuBLAS does. Thread-safe.
class HostResults {
 public:
  /// `enqueue` gets the address that its kernels are to write.
  void deliver(Device& device, void* to, Index bytes, void* stream,
               const std::function<void(Address)>& enqueue) {
    Buffer place = take();
    if (!place) {
      const cuda::RelaxedCapture relaxed;
      place = device.allocate(size_of(Type::c64));
    }
    enqueue({place.get()});
    auto* const native = static_cast<CUstream>(stream);
    cuda::check(
        cuda::driver().cuMemcpyDtoHAsync(to, reinterpret_cast<CUdeviceptr>(place.get()), bytes, native),
        "copying a result");
    cuda::check(cuda::driver().cuStreamSynchronize(native), "waiting for a result");
    const std::lock_guard lock(mutex_);
    spare_.push_back(std::move(place));
  }

 private:
  Buffer take() {
    const std::lock_guard lock(mutex_);
    if (spare_.empty()) return nullptr;
    Buffer last = std::move(spare_.back());
    spare_.pop_back();
    return last;
  }

  std::mutex mutex_;
  std::vector<Buffer> spare_;
};

}  // namespace tw::cublas
