#pragma once

#include "device/info.hpp"

namespace tw::test {

/// A CPU to plan for. Its kernels run on any OpenCL device, since compilers split vectors that are too wide.
inline DeviceInfo described_cpu(int vector_bytes, int vector_registers, int cores = 4) {
  return {.is_cpu = true,
          .name = "described CPU",
          .compute_units = cores,
          .clock_ghz = 3,
          .bandwidth_gb_s = 50,
          .cache_bytes = 32 * kMiB,
          .unit_cache_bytes = kMiB,
          .shared_bytes = 32 * kKiB,
          .unit_shared_bytes = 32 * kKiB,
          .stack_bytes = 8 * kMiB,
          .max_block_threads = 1024,
          .vector_bytes = vector_bytes,
          .vector_registers = vector_registers,
          .f64_rate = 0.5};
}

inline DeviceInfo avx2() { return described_cpu(32, 16); }
inline DeviceInfo avx512() { return described_cpu(64, 32); }
inline DeviceInfo neon() { return described_cpu(16, 32); }

/// An NVIDIA GPU as its OpenCL driver shows it.
inline DeviceInfo nvidia_through_opencl(std::string_view architecture) {
  DeviceInfo gpu = described_device(architecture);
  gpu.backend = Backend::opencl;
  gpu.shared_bytes = 48 * kKiB;
  return gpu;
}

}  // namespace tw::test
