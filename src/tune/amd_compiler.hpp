#pragma once

#include "device/device.hpp"

namespace tw {

/// Compiles OpenCL kernels to code objects for a target such as `gfx942`, with no AMD device or driver. It
/// runs TILEWRIGHT_CLANG, else `clang-19`. `options` are further ones, apart by spaces.
std::unique_ptr<Compiler> make_amd_compiler(const std::string& target, int code_object_version,
                                            const std::string& options);

}  // namespace tw
