#include "blas/core/buffers.hpp"

#include <bit>

namespace tw::dropin {
namespace {

/// Few distinct sizes, so that buffers can be used again.
Index size_class(Index bytes) {
  return static_cast<Index>(std::bit_ceil<std::uint64_t>(std::max(bytes, 4 * kKiB)));
}

}  // namespace

Buffer BufferPool::take(Index bytes, Index limit) {
  bytes = size_class(bytes);
  Buffer buffer;
  std::unique_lock lock(mutex_);
  if (auto found = idle_.extract(bytes)) buffer = std::move(found.mapped());
  lock.unlock();
  if (!buffer) {
    trim(limit - bytes);
    buffer = device_.allocate(bytes);
    lock.lock();
    allocated_ += bytes;
    lock.unlock();
  }
  return {buffer.get(), [this, bytes, buffer](void* /*memory*/) mutable {
            const std::lock_guard returning(mutex_);
            idle_.emplace(bytes, std::move(buffer));
          }};
}

void BufferPool::trim(Index limit) {
  const std::lock_guard lock(mutex_);
  while (allocated_ > limit && !idle_.empty()) allocated_ -= idle_.extract(std::prev(idle_.end())).key();
}

std::shared_future<Buffer> InputCache::fetch(const Block& block, Index bytes,
                                             const std::function<Buffer()>& upload) {
  std::packaged_task<Buffer()> task(upload);
  std::unique_lock lock(mutex_);
  const auto [entry, is_new] = blocks_.try_emplace(block, task.get_future());
  std::shared_future<Buffer> buffer = entry->second;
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
