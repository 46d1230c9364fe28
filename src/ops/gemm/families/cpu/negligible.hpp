#pragma once

#include "device/info.hpp"
#include "problem/problem.hpp"

namespace tw::cpu {

/// Whether even plain loops would finish in a small part of a launch's time. No specialised kernel can then
/// repay the second that it takes to build, so a kernel that serves every option counts the launch alone.
inline bool is_negligible(const Problem& problem, const DeviceInfo& device) {
  constexpr double kMostFlopsAndBytes = 16384;
  return device.is_cpu && flops_of(problem) + bytes_of(problem) <= kMostFlopsAndBytes;
}

}  // namespace tw::cpu
