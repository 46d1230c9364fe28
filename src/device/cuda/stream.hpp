#pragma once

#include "device/cuda/driver.hpp"
#include "device/device.hpp"

namespace tw::cuda {

std::unique_ptr<Stream> make_stream(CUcontext context);

}  // namespace tw::cuda
