#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <vector>

#include "device/cuda/driver.hpp"
#include "problem/arithmetic.hpp"

namespace tw::cuda {

/// Lends scratch memory to one call at a time. The context is current in every method.
class ScratchPool {
 public:
  ScratchPool(CUcontext context, CUdevice device);
  ~ScratchPool();

  /// Calls `enqueue` with `bytes` that are its own until its work on `stream` ends.
  void lend(CUstream stream, Index bytes, const std::function<void(void*)>& enqueue);

 private:
  /// Scratch that a graph owns. A graph's own allocation nodes would be slow and forbid nesting it, so a
  /// captured call gets plain memory, which is retired when the driver destroys the graph.
  struct GraphBlock {
    CUdeviceptr address = 0;
    Index bytes = 0;
  };
  /// Shared with the driver's callbacks, which may outlive the pool and may not call the driver.
  struct GraphBlocks {
    std::mutex mutex;
    std::vector<CUdeviceptr> live;
    std::vector<CUdeviceptr> retired;
    /// The newest block of each stream in each capture: its calls run in order, so they share it.
    std::map<std::pair<cuuint64_t, CUstream>, GraphBlock> newest;
  };

  /// The driver's pool takes over 10 ms to start, so the first call gets plain memory. Later calls on its
  /// stream run in order and share it, until one of them needs more.
  struct FirstBlock {
    std::mutex mutex;  ///< Held while a call enqueues, so that two threads' launches do not interleave.
    unsigned long long stream = 0;
    Index bytes = 0;
    Owned<void*> memory;
  };

  /// Returns false, with nothing enqueued, where the block cannot serve this call.
  bool lend_first_block(CUstream stream, Index bytes, const std::function<void(void*)>& enqueue);
  CUdeviceptr allocate(CUstream stream, Index bytes);
  CUdeviceptr block_for_graph(CUgraph graph, cuuint64_t capture, CUstream stream, Index bytes);
  void give_to_graph(CUgraph graph, CUdeviceptr address);
  void free_retired();

  Owned<CUmemoryPool> pool_;
  Owned<CUstream> own_stream_;
  FirstBlock first_;
  std::mutex capture_mutex_;
  std::shared_ptr<GraphBlocks> graph_blocks_ = std::make_shared<GraphBlocks>();
};

}  // namespace tw::cuda
