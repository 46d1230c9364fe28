#pragma once

#include <deque>
#include <future>
#include <map>
#include <mutex>

#include "common/tiling.hpp"
#include "device/device.hpp"

// The device's memory, as the lanes of a call share it. Both classes are thread-safe.
namespace tw::dropin {

/// Keeps freed buffers for later tiles and calls, because a driver is slow to allocate, and may wait to free.
class BufferPool {
 public:
  explicit BufferPool(Device& device) : device_(device) {}

  /// The buffer comes back here when its last owner lets go. Others are freed to keep within `limit` in all.
  Buffer take(Index bytes, Index limit);
  /// Frees what is not in use, down to `limit` bytes in all.
  void trim(Index limit);

 private:
  Device& device_;
  std::mutex mutex_;
  std::multimap<Index, Buffer> idle_;
  Index allocated_ = 0;
};

/// The input blocks that one call has on the device, so that each is uploaded once. The oldest make room.
class InputCache {
 public:
  explicit InputCache(Index limit) : limit_(limit) {}

  /// Calls `upload` unless another lane has, or is doing so now.
  std::shared_future<Buffer> fetch(const Block& block, Index bytes, const std::function<Buffer()>& upload);

 private:
  const Index limit_;
  std::mutex mutex_;
  std::map<Block, std::shared_future<Buffer>> blocks_;
  std::deque<std::pair<Block, Index>> arrivals_;
  Index held_ = 0;
};

}  // namespace tw::dropin
