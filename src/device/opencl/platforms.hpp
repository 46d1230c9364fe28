#pragma once

#include <vector>

#include "device/info.hpp"
#include "device/opencl/api.hpp"

namespace tw::opencl {

/// The devices of every platform, in the loader's order.
std::vector<cl_device_id> all_devices();
DeviceInfo info_of(cl_device_id device);

}  // namespace tw::opencl
