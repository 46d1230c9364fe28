#pragma once

#include <functional>

#include "device/cuda/scratch_pool.hpp"
#include "device/device.hpp"

namespace tw::cuda {

class CudaKernel final : public Kernel {
 public:
  CudaKernel(CUcontext context, const DeviceInfo& device, const KernelSource& source, const Binary& binary);
  CUfunction function() const { return function_; }

 private:
  Owned<CUmodule> module_;
  CUfunction function_ = nullptr;
};

class CudaExecutable final : public Executable {
 public:
  /// `scratch` may be null for a schedule that needs none.
  CudaExecutable(CUcontext context, const DeviceInfo& device, ScratchPool* scratch, Schedule schedule,
                 std::vector<std::shared_ptr<Kernel>> kernels);

  void run(const Arguments& arguments, const Submission& submission) const override;

 private:
  CUfunction function(std::size_t launch) const;
  void enqueue(const Arguments& arguments, CUstream stream) const;

  CUcontext context_;
  bool overlaps_launches_;
  ScratchPool* scratch_;
  Schedule schedule_;
  std::vector<std::shared_ptr<Kernel>> kernels_;
};

}  // namespace tw::cuda
