#pragma once

#include <cmath>

#include "device/info.hpp"
#include "problem/types.hpp"

// The terms that every cost model is built from, in microseconds, so that families compare fairly.
namespace tw {

/// What one more launch adds.
inline double launch_us(const DeviceInfo& device) {
  if (device.is_cpu) return 20;
  if (device.backend == Backend::opencl) return 4;
  return device.sm >= 90 ? 1.5 : 2.5;
}

/// Streaming `bytes` to or from device memory.
inline double memory_us(const DeviceInfo& device, double bytes) {
  constexpr double kAttainableShare = 0.9;
  return bytes / (device.bandwidth_gb_s * 1e3 * kAttainableShare);
}

/// Two things that happen at once: the longer, and a little more the closer they are.
inline double overlapped_us(double one, double other) {
  return std::sqrt(std::hypot(one * one, other * other));
}

/// Multiply-adds of `type` that one compute unit finishes in a microsecond, without matrix instructions.
inline double scalar_rate(const DeviceInfo& device, Type type) {
  const double gpu_lanes = device.sm >= 86 ? 128 : 64;
  const double lanes = device.is_cpu ? 2.0 * device.vector_bytes / sizeof(float) : gpu_lanes;
  return lanes * device.clock_ghz * 1e3 * (is_double(type) ? device.f64_rate : 1) /
         (is_complex(type) ? 4 : 1);
}

}  // namespace tw
