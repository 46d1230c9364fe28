#pragma once

#include "device/device.hpp"

// What PoCL needs beyond the standard. These functions are harmless under other drivers.
namespace tw::opencl {

/// PoCL lists no device unless it can write its cache. Where the user's cache folder is missing or read-only,
/// this points it to a private temporary one. Call it before the first OpenCL call.
void ensure_pocl_cache();

bool is_pocl(const DeviceInfo& device);

/// PoCL aborts where it packs a program's folder of its cache while another process writes there, as when the
/// ranks of a job compile one kernel. So the builds of one text take turns, each while it holds this. One
/// that cannot have its turn within a minute goes ahead.
std::shared_ptr<void> turn_in_pocl_cache(const std::string& text);

/// A PoCL binary holds machine code for any launch, and the bitcode too. Given bitcode, PoCL ignores that
/// code and compiles again at the first launch of each class of grid. This hides the bitcode.
Binary without_pocl_bitcode(Binary binary);

/// The dimension along which a launch's blocks lie. PoCL 3 loads a kernel anew for each grid that is wider
/// than any before it, and then aborts if other queues still run that kernel. It leaves the last dimension
/// out of a grid's width.
int grid_dimension(const DeviceInfo& device);

}  // namespace tw::opencl
