#include "families/family.hpp"

namespace tw {

// Portable: CUDA and OpenCL.
const Family* scale_family();
const Family* tiled_family();

// CUDA.

// OpenCL CPUs.
const Family* cpu_packed_family();
const Family* cpu_small_family();
const Family* cpu_trsm_family();

std::span<const Family* const> all_families() {
  static const Family* const kFamilies[] = {
      // Portable.
      scale_family(),
      tiled_family(),
      // CUDA.
      // OpenCL CPUs.
      cpu_packed_family(),
      cpu_small_family(),
      cpu_trsm_family(),
  };
  return kFamilies;
}

}  // namespace tw
