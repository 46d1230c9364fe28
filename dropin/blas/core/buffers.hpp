#pragma once

#include <deque>
#include <functional>
#include <future>
#include <map>
#include <mutex>

#include "blas/core/helper.hpp"
#include "common/tiling.hpp"

// The device's memory, as the lanes of a call share it. Both classes are thread-safe.
namespace tw::dropin {

/// It goes back to its pool when its last owner lets go.
using PooledBuffer = std::shared_ptr<const RemoteBuffer>;

/// Keeps freed buffers for later tiles and calls, because a driver is slow to allocate, and may wait to free.
class BufferPool {
 public:
  /// Releases others through `lane`, to keep within `limit` bytes in all.
  PooledBuffer take(Lane& lane, Index bytes, Index limit);
  /// Releases what is not in use, down to `limit` bytes in all.
  void trim(Lane& lane, Index limit);

 private:
  std::mutex mutex_;
  std::multimap<Index, RemoteBuffer> idle_;
  Index allocated_ = 0;
  Index last_id_ = 0;
};

/// The input blocks that one call has on the device, so that each is uploaded once. The oldest make room.
class InputCache {
 public:
  explicit InputCache(Index limit) : limit_(limit) {}

  /// Calls `upload` unless another lane has, or is doing so now.
  std::shared_future<PooledBuffer> fetch(const Block& block, Index bytes,
                                         const std::function<PooledBuffer()>& upload);

 private:
  const Index limit_;
  std::mutex mutex_;
  std::map<Block, std::shared_future<PooledBuffer>> blocks_;
  std::deque<std::pair<Block, Index>> arrivals_;
  Index held_ = 0;
};

}  // namespace tw::dropin
