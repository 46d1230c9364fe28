#pragma once

#include <cmath>
#include <initializer_list>

#include "device/info.hpp"
#include "problem/types.hpp"

// The terms that every cost model is built from, in microseconds, so that families compare fairly.
namespace tw {

/// What one more launch adds.
inline double launch_us(const DeviceInfo& device) {
  if (device.is_cpu) return 20;
  if (!device.can(Capability::cuda_cpp)) return 4;
  return device.sm >= 90 ? 1.5 : 2.5;
}

/// Streaming `bytes` to or from device memory.
inline double memory_us(const DeviceInfo& device, double bytes) {
  constexpr double kAttainableShare = 0.9;
  return bytes / (device.bandwidth_gb_s * 1e3 * kAttainableShare);
}

/// The largest value, and a little more the closer the others come: their p-norm, for a power of two.
template <int Power>
double smooth_maximum(std::initializer_list<double> values) {
  double sum = 0;
  for (double value : values) {
    for (int power = 1; power < Power; power *= 2) value *= value;
    sum += value;
  }
  for (int power = 1; power < Power; power *= 2) sum = std::sqrt(sum);
  return sum;
}

/// Two things that happen at once.
inline double overlapped_us(double one, double other) { return smooth_maximum<4>({one, other}); }

/// Multiply-adds of `type` that one compute unit finishes in a microsecond, without matrix instructions.
inline double scalar_rate(const DeviceInfo& device, Type type) {
  const double gpu_lanes = device.sm >= 86 ? 128 : 64;
  const double lanes = device.is_cpu ? 2.0 * device.vector_bytes / sizeof(float) : gpu_lanes;
  return lanes * device.clock_ghz * 1e3 * (is_double(type) ? device.f64_rate : 1) /
         (is_complex(type) ? 4 : 1);
}

}  // namespace tw
