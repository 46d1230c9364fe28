#pragma once

#include "device/device.hpp"

namespace tw {

constexpr const char* kNoDeviceAdvice =
    "no CUDA or OpenCL device found: install NVIDIA's driver, another GPU's OpenCL driver, or PoCL for the "
    "CPU (apt install pocl-opencl-icd, or dnf install pocl)";

}  // namespace tw

// How each back end is entered. No vendor header is needed to call these.
namespace tw::cuda {

std::vector<DeviceInfo> list();
std::shared_ptr<Device> open(int index);
/// On the caller's CUcontext; null means the thread's current one, else GPU 0's primary context.
std::shared_ptr<Device> attach(void* context);
/// NVRTC for a compute capability such as 90. It needs no GPU, and is opened on first use.
std::unique_ptr<Compiler> make_compiler(int sm);
/// Names the NVRTC library to use, in place of a search.
constexpr const char* kNvrtcVariable = "TILEWRIGHT_NVRTC";
/// The file of the NVRTC in use.
std::string nvrtc_path();

}  // namespace tw::cuda

namespace tw::opencl {

/// The devices of every platform, in the loader's order.
std::vector<DeviceInfo> list();
std::shared_ptr<Device> open(int index);
/// On the caller's cl_context and cl_device_id, which the Device retains.
std::shared_ptr<Device> attach(void* context, void* device);
/// The compiler of an OpenCL device, which must outlive it, with further build options.
std::unique_ptr<Compiler> make_compiler(const Device& device, const std::string& options);

}  // namespace tw::opencl
