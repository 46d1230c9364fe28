#pragma once

#include "device/device.hpp"
#include "device/opencl/api.hpp"

namespace tw::opencl {

std::unique_ptr<Stream> make_queue(Context context);

}  // namespace tw::opencl
