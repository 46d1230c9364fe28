#pragma once

#include <string>

#include "problem/arithmetic.hpp"
#include "problem/set.hpp"

namespace tw {

enum class Backend : std::uint8_t { cuda, opencl };

/// What a device can do. Code outside `src/device` asks for these, never for the back end.
enum class Capability : std::uint8_t {
  cpu,
  gpu,
  cuda_cpp,          ///< It compiles CUDA C++, with warps, and blocks that may signal each other.
  opencl_c,          ///< It compiles OpenCL C.
  pointers,          ///< Memory is named by device pointers, and a batch by a device table of them.
  graphs,            ///< Launches can be recorded and replayed.
  mma_sync,          ///< NVIDIA's warp-wide matrix instructions, from sm_80.
  f64_tensor_cores,  ///< Those are also fast in f64.
  clusters,          ///< Thread-block clusters, with distributed shared memory.
  wgmma,             ///< Hopper's warpgroup matrix instructions, and TMA.
};

/// A device as plain data: all that planning may know. It can describe a device that is not there.
struct DeviceInfo {
  Backend backend = Backend::opencl;
  bool is_cpu = false;
  std::string name;
  std::string vendor;
  std::string driver;  ///< Platform and driver version.
  int sm = 0;          ///< NVIDIA's compute capability times ten, under either back end; else 0.

  int compute_units = 1;
  double clock_ghz = 1;
  double bandwidth_gb_s = 0;  ///< Peak memory bandwidth; a guess where the API does not tell.
  Index memory_bytes = 0;
  Index max_allocation_bytes = 0;
  Index cache_bytes = 0;        ///< The last level.
  Index unit_cache_bytes = 0;   ///< CPUs: the second level, which a core has to itself.
  Index shared_bytes = 0;       ///< Shared (OpenCL: local) memory that one block may have.
  Index unit_shared_bytes = 0;  ///< The same for all the blocks on one compute unit.
  Index stack_bytes = 0;        ///< CPUs: the stack of a driver's thread, which holds private memory.
  int max_block_threads = 1;
  int vector_bytes = 0;      ///< CPUs: the width of a vector register.
  int vector_registers = 0;  ///< CPUs: how many there are.
  double f64_rate = 0;       ///< f64 speed as a share of f32's; 0 where the device has no f64.

  Set<Capability> capabilities() const;
  bool can(Capability capability) const { return capabilities().contains(capability); }

  /// Devices of one kind share tuning results: `cuda/NVIDIA H100 80GB HBM3/132`.
  std::string kind() const {
    return (backend == Backend::cuda ? "cuda/" : "opencl/") + name + "/" + std::to_string(compute_units);
  }
};

/// A typical device of an architecture such as `sm_80` or `sm_90a`, for planning where there is none.
DeviceInfo described_device(std::string_view architecture);

}  // namespace tw
