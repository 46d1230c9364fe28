#pragma once

#include "blas/core/buffers.hpp"
#include "blas/core/host_call.hpp"
#include "runtime/handle.hpp"

namespace tw::dropin {

/// TILEWRIGHT_DEVICE, else this rank's GPU, else the default device. The program's signals stay its own.
std::shared_ptr<Device> open_device_for_host_calls();

/// How far the device got with a call.
struct Offloaded {
  Tiling tiling;
  std::vector<Index> tiles_written;  ///< For each strip. No other part of the output has changed.
  std::exception_ptr failure;
  Receipt receipt;  ///< The first piece's kernel, and whether any piece compiled.

  bool has_written() const;
};

/// Computes calls on host memory on a device, one call at a time.
///
/// A lane takes a strip, and for each tile packs and uploads the inputs, computes, downloads and unpacks,
/// waiting for each step. Transfers overlap the work because several lanes do that at once.
class Offloader {
 public:
  /// `memory` is how many bytes of the device to use.
  Offloader(std::shared_ptr<Device> device, std::shared_ptr<Catalog> catalog, Index memory);

  Offloaded run(const HostCall& call);

 private:
  /// What a lane keeps from call to call.
  struct Lane {
    std::unique_ptr<Stream> stream;
    std::shared_ptr<std::byte[]> staging;
    Index staging_bytes = 0;
  };
  class Job;

  Handle handle_;
  Index memory_;
  BufferPool pool_;
  std::vector<Lane> lanes_;
};

}  // namespace tw::dropin
