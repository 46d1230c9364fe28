#include "device/cuda/scratch_pool.hpp"

#include <limits>

namespace tw::cuda {

ScratchPool::ScratchPool(CUcontext context, CUdevice device) : own_stream_(new_stream(context)) {
  const RelaxedCapture relaxed;
  CUmemPoolProps properties{.allocType = CU_MEM_ALLOCATION_TYPE_PINNED,
                            .location = {CU_MEM_LOCATION_TYPE_DEVICE, device}};
  pool_ = own(context, driver().cuMemPoolDestroy, "creating the scratch pool",
              [&](CUmemoryPool* pool) { return driver().cuMemPoolCreate(pool, &properties); });
  // Keep memory between calls, and never make one of the caller's streams wait for another.
  cuuint64_t threshold = std::numeric_limits<cuuint64_t>::max();
  int allowed = 0;
  driver().cuMemPoolSetAttribute(pool_.get(), CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, &threshold);
  driver().cuMemPoolSetAttribute(pool_.get(), CU_MEMPOOL_ATTR_REUSE_ALLOW_INTERNAL_DEPENDENCIES, &allowed);
}

ScratchPool::~ScratchPool() {
  const ContextScope scope(pool_.get_deleter().context);
  const RelaxedCapture relaxed;
  {
    const std::lock_guard lock(graph_blocks_->mutex);
    for (const CUdeviceptr address : std::exchange(graph_blocks_->live, {}))
      graph_blocks_->retired.push_back(address);
  }
  free_retired();
}

void ScratchPool::lend(CUstream stream, Index bytes, const std::function<void(void*)>& enqueue) {
  const RelaxedCapture relaxed;
  CUstreamCaptureStatus status{};
  cuuint64_t capture = 0;
  CUgraph graph = nullptr;
  check(driver().get_capture_info(stream, &status, &capture, &graph, nullptr, nullptr),
        "querying the stream");
  if (status == CU_STREAM_CAPTURE_STATUS_ACTIVE) {
    const std::lock_guard lock(capture_mutex_);
    enqueue(reinterpret_cast<void*>(block_for_graph(graph, capture, stream, bytes)));
    return;
  }
  free_retired();
  if (lend_first_block(stream, bytes, enqueue)) return;
  const auto free_in_order = [stream](void* memory) {
    driver().cuMemFreeAsync(reinterpret_cast<CUdeviceptr>(memory), stream);
  };
  const std::unique_ptr<void, decltype(free_in_order)> memory(
      reinterpret_cast<void*>(allocate(stream, bytes)), free_in_order);
  enqueue(memory.get());
}

bool ScratchPool::lend_first_block(CUstream stream, Index bytes, const std::function<void(void*)>& enqueue) {
  unsigned long long id = 0;
  check(driver().cuStreamGetId(stream, &id), "querying the stream");
  const std::lock_guard lock(first_.mutex);
  if (first_.bytes == 0) {
    first_.memory = new_memory(pool_.get_deleter().context, bytes);
    first_.stream = id;
    first_.bytes = bytes;
  }
  if (!first_.memory || id != first_.stream) return false;
  if (bytes > first_.bytes) {
    driver().cuMemFreeAsync(reinterpret_cast<CUdeviceptr>(first_.memory.release()), stream);
    return false;
  }
  enqueue(first_.memory.get());
  return true;
}

CUdeviceptr ScratchPool::allocate(CUstream stream, Index bytes) {
  CUdeviceptr address = 0;
  check(driver().cuMemAllocFromPoolAsync(&address, bytes, pool_.get(), stream), "allocating scratch");
  return address;
}

CUdeviceptr ScratchPool::block_for_graph(CUgraph graph, cuuint64_t capture, CUstream stream, Index bytes) {
  std::unique_lock lock(graph_blocks_->mutex);
  const auto found = graph_blocks_->newest.find({capture, stream});
  if (found != graph_blocks_->newest.end() && found->second.bytes >= bytes) return found->second.address;
  lock.unlock();

  free_retired();
  const CUdeviceptr address = allocate(own_stream_.get(), bytes);
  lock.lock();
  graph_blocks_->live.push_back(address);
  lock.unlock();
  check(driver().cuStreamSynchronize(own_stream_.get()), "allocating scratch for a graph");
  give_to_graph(graph, address);
  lock.lock();
  graph_blocks_->newest[{capture, stream}] = {address, bytes};
  return address;
}

void ScratchPool::give_to_graph(CUgraph graph, CUdeviceptr address) {
  struct Loan {
    std::shared_ptr<GraphBlocks> blocks;
    CUdeviceptr address;
  };
  const auto retire = [](void* pointer) {
    const std::unique_ptr<Loan> loan(static_cast<Loan*>(pointer));
    GraphBlocks& blocks = *loan->blocks;
    const std::lock_guard lock(blocks.mutex);
    std::erase_if(blocks.newest, [&](const auto& entry) { return entry.second.address == loan->address; });
    if (std::erase(blocks.live, loan->address) > 0) blocks.retired.push_back(loan->address);
  };
  auto loan = std::make_unique<Loan>(Loan{graph_blocks_, address});
  CUuserObject object = nullptr;
  check(driver().cuUserObjectCreate(&object, loan.get(), retire, 1, CU_USER_OBJECT_NO_DESTRUCTOR_SYNC),
        "tying scratch to a graph");
  std::ignore = loan.release();
  const CUresult retained = driver().cuGraphRetainUserObject(graph, object, 1, 0);
  driver().cuUserObjectRelease(object, 1);
  check(retained, "tying scratch to a graph");
}

void ScratchPool::free_retired() {
  std::unique_lock lock(graph_blocks_->mutex);
  const std::vector<CUdeviceptr> retired = std::exchange(graph_blocks_->retired, {});
  lock.unlock();
  for (const CUdeviceptr address : retired) driver().cuMemFreeAsync(address, own_stream_.get());
}

}  // namespace tw::cuda
