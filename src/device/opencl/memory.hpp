#pragma once

#include <list>
#include <mutex>
#include <span>

#include "device/opencl/api.hpp"
#include "problem/arithmetic.hpp"

namespace tw::opencl {

/// A buffer, and the event of the last command that uses it.
struct Block {
  Owned<cl_mem> memory;
  Index bytes = 0;
  cl_command_queue queue = nullptr;  ///< That command's.
  Owned<cl_event> last_use;
  /// That call waited for the caller's events, so the caller may be holding it back until a later one ends.
  bool may_be_held = false;
};

/// Drivers put off allocating until a buffer's first use. This makes one that has its memory, or throws
/// TW_OUT_OF_MEMORY.
Block allocate_block(cl_context context, cl_command_queue queue, Index bytes);

/// Keeps scratch between calls: fresh memory costs a CPU a page fault for every 4 KiB.
class ScratchPool {
 public:
  explicit ScratchPool(cl_context context) : context_(context) {}

  /// A block for one call on `queue`, whose first command must wait for any `last_use`. `waits` are the
  /// caller's events for it.
  Block take(cl_command_queue queue, bool in_order, Index bytes, std::span<const cl_event> waits = {});
  /// Once `last_use` is that call's last event.
  void give_back(Block block);

 private:
  bool has_room_for(std::size_t blocks, Index bytes) const;

  cl_context context_;
  std::mutex mutex_;
  std::list<Block> blocks_;  ///< The most recently used comes first.
};

}  // namespace tw::opencl
