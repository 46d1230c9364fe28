#include "families/family.hpp"

namespace tw {

// Portable: CUDA and OpenCL.
const Family* scale_family();
const Family* tiled_family();
const Family* tiny_family();
const Family* tall_family();

// CUDA.
const Family* hopper_family();
const Family* mma_family();
const Family* repack_family();
const Family* split_f32_family();

// OpenCL CPUs.
const Family* cpu_packed_family();
const Family* cpu_small_family();
const Family* cpu_trsm_family();

std::span<const Family* const> all_families() {
  static const Family* const kFamilies[] = {
      // Portable.
      scale_family(),
      tiled_family(),
      tiny_family(),
      tall_family(),
      // CUDA.
      hopper_family(),
      mma_family(),
      repack_family(),
      split_f32_family(),
      // OpenCL CPUs.
      cpu_packed_family(),
      cpu_small_family(),
      cpu_trsm_family(),
  };
  return kFamilies;
}

}  // namespace tw
