#pragma once

#include "device/shared_library.hpp"

namespace tw::cuda {

/// A library such as `libnvrtc.so.13`: on the loader's path, else in CUDA_HOME, else in pip's `nvidia`
/// packages.
std::optional<SharedLibrary> open_toolkit_library(const std::string& file);

}  // namespace tw::cuda
