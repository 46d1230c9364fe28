#pragma once

#include "device/device.hpp"
#include "device/opencl/memory.hpp"

namespace tw::opencl {

/// `kernels` are LoadedKernels, one for each launch.
std::unique_ptr<Executable> make_executable(Context context, int grid_dimension, ScratchPool& pool,
                                            Schedule schedule, std::vector<std::shared_ptr<Kernel>> kernels);

}  // namespace tw::opencl
