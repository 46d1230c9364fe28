// A library has one back end, so one for CUDA needs no OpenCL loader.
#ifdef TILEWRIGHT_WITH_CUDA

#include "device/backends.hpp"
#include "problem/error.hpp"

namespace tw::opencl {

std::vector<DeviceInfo> list() { return {}; }
std::shared_ptr<Device> open(int /*index*/) { return attach(nullptr, nullptr); }
std::shared_ptr<Device> attach(void* /*context*/, void* /*device*/) {
  fail(TW_NO_DEVICE, "this library was built for CUDA, not OpenCL");
}

}  // namespace tw::opencl

#endif
