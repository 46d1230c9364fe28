#pragma once

#include <mutex>

#include "device/device.hpp"
#include "device/opencl/api.hpp"

namespace tw::opencl {

class ProgramCompiler final : public Compiler {
 public:
  ProgramCompiler(Context context, const DeviceInfo& info, const std::string& further_options = "");
  Context context() const { return context_; }
  std::string identity() const override { return identity_; }
  Binary compile(const KernelSource& source) const override;

 private:
  Context context_;
  std::string options_;
  std::string identity_;
  bool is_pocl_;
};

struct LoadedKernel final : Kernel {
  LoadedKernel(Context context, const KernelSource& source, const Binary& binary);

  Owned<cl_program> program;
  Owned<cl_kernel> kernel;
  /// A cl_kernel holds its arguments, so one thread at a time may set them and enqueue it.
  std::mutex mutex;
};

}  // namespace tw::opencl
