#include "device/opencl/memory.hpp"

#include <algorithm>

namespace tw::opencl {
namespace {

constexpr std::size_t kMostBlocks = 16;
constexpr Index kMostPooledBytes = 512 * kMiB;

bool is_idle(const Block& block) {
  return query<cl_int>(clGetEventInfo, block.last_use.get(), CL_EVENT_COMMAND_EXECUTION_STATUS) ==
         CL_COMPLETE;
}

bool has_failed(const Block& block) {
  return query<cl_int>(clGetEventInfo, block.last_use.get(), CL_EVENT_COMMAND_EXECUTION_STATUS) < 0;
}

void check_allocation(cl_int status, Index bytes) {
  check(status == CL_OUT_OF_RESOURCES ? CL_MEM_OBJECT_ALLOCATION_FAILURE : status,
        fmt::format("allocating {} bytes", bytes));
}

Block lazy_block(cl_context context, cl_command_queue queue, Index bytes) {
  cl_int status = CL_SUCCESS;
  Owned<cl_mem> memory(
      clCreateBuffer(context, CL_MEM_READ_WRITE, std::max<Index>(bytes, 1), nullptr, &status));
  check_allocation(status, bytes);
  return {std::move(memory), bytes, queue};
}

}  // namespace

Block allocate_block(cl_context context, cl_command_queue queue, Index bytes) {
  Block block = lazy_block(context, queue, bytes);
  cl_mem memory = block.memory.get();
  cl_event placed = nullptr;
  check_allocation(clEnqueueMigrateMemObjects(queue, 1, &memory, CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED, 0,
                                              nullptr, &placed),
                   bytes);
  block.last_use.reset(placed);
  return block;
}

bool ScratchPool::has_room_for(std::size_t blocks, Index bytes) const {
  for (const Block& block : blocks_) bytes += block.bytes;
  return blocks_.size() + blocks <= kMostBlocks && bytes <= kMostPooledBytes;
}

Block ScratchPool::take(cl_command_queue queue, bool in_order, Index bytes, std::span<const cl_event> waits) {
  {
    const std::lock_guard lock(mutex_);
    blocks_.remove_if(has_failed);  // waiting for one would fail this call too
    // Calls on an out-of-order queue are independent, and wait for each other only to keep memory bounded.
    const bool is_full = !has_room_for(1, bytes);
    const auto is_usable = [&](const Block& block) {
      const bool may_wait = in_order || (is_full && !block.may_be_held);
      return (may_wait && block.queue == queue) || std::ranges::count(waits, block.last_use.get()) > 0 ||
             is_idle(block);
    };
    const auto found = std::ranges::find_if(
        blocks_, [&](const Block& block) { return block.bytes >= bytes && is_usable(block); });
    if (found != blocks_.end()) {
      Block block = std::move(*found);
      blocks_.erase(found);
      block.queue = queue;
      return block;
    }
    blocks_.remove_if(is_usable);  // outgrown
  }
  // NVIDIA's driver hangs or crashes on a migration in an out-of-order queue that waits for a user event.
  return (in_order ? allocate_block : lazy_block)(context_, queue, round_up(bytes, 64 * kKiB));
}

void ScratchPool::give_back(Block block) {
  const std::lock_guard lock(mutex_);
  blocks_.push_front(std::move(block));
  while (blocks_.size() > 1 && !has_room_for(0, 0)) blocks_.pop_back();
}

}  // namespace tw::opencl
