#include "blas/core/buffers.hpp"

#include <bit>

namespace tw::dropin {
namespace {

/// Few distinct sizes, so that buffers can be used again. Only a whole operand is larger than a tile.
Index size_class(Index bytes) {
  constexpr Index kLargestTile = 128 * kMiB;
  if (bytes > kLargestTile) return round_up(bytes, kLargestTile / 2);
  return static_cast<Index>(std::bit_ceil<std::uint64_t>(std::max(bytes, 4 * kKiB)));
}

}  // namespace

PooledBuffer BufferPool::take(Lane& lane, Index bytes, Index limit) {
  bytes = size_class(bytes);
  std::unique_lock lock(mutex_);
  RemoteBuffer buffer;
  if (const auto found = idle_.extract(bytes)) {
    buffer = found.mapped();
  } else {
    lock.unlock();
    trim(lane, limit - bytes);
    lock.lock();
    buffer = {++last_id_, bytes};
    allocated_ += bytes;
  }
  lock.unlock();
  return {new RemoteBuffer(buffer), [this](const RemoteBuffer* freed) {
            const std::unique_ptr<const RemoteBuffer> owner(freed);
            const std::lock_guard returning(mutex_);
            idle_.emplace(freed->bytes, *freed);
          }};
}

void BufferPool::trim(Lane& lane, Index limit) {
  const std::lock_guard lock(mutex_);
  while (allocated_ > limit && !idle_.empty()) {
    const auto largest = std::prev(idle_.end());
    lane.release(largest->second);
    allocated_ -= idle_.extract(largest).key();
  }
}

std::shared_future<PooledBuffer> InputCache::fetch(const Block& block, Index bytes,
                                                   const std::function<PooledBuffer()>& upload) {
  std::packaged_task<PooledBuffer()> task(upload);
  std::unique_lock lock(mutex_);
  const auto [entry, is_new] = blocks_.try_emplace(block, task.get_future());
  std::shared_future<PooledBuffer> buffer = entry->second;
  if (!is_new) return buffer;
  held_ += arrivals_.emplace_back(block, size_class(bytes)).second;
  for (; held_ > limit_; arrivals_.pop_front()) {
    blocks_.erase(arrivals_.front().first);
    held_ -= arrivals_.front().second;
  }
  lock.unlock();
  task();
  return buffer;
}

}  // namespace tw::dropin
