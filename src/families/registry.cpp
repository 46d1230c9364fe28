#include "families/family.hpp"

namespace tw {

// Portable: CUDA and OpenCL.
const Family* scale_family();
const Family* tiled_family();
const Family* tiny_family();
const Family* tall_family();

// Level 3 beyond GEMM.
const Family* triangle_small_family();
const Family* triangle_vector_family();
const Family* triangle_chain_family();
const Family* recursive_family();
const Family* symm_mirror_family();
const Family* symm_direct_family();
const Family* rank_update_family();

// CUDA.
const Family* hopper_family();
const Family* mma_family();
const Family* tma_mma_family();
const Family* repack_family();
const Family* split_f32_family();

// OpenCL GPUs.
const Family* ptx_mma_family();
const Family* triangle_rows_family();

// OpenCL CPUs.
const Family* cpu_packed_family();
const Family* cpu_small_family();
const Family* cpu_direct_family();
const Family* cpu_trsm_family();

std::span<const Family* const> all_families() {
  static const Family* const kFamilies[] = {
      // Portable.
      scale_family(),
      tiled_family(),
      tiny_family(),
      tall_family(),
      // Level 3 beyond GEMM.
      triangle_small_family(),
      triangle_vector_family(),
      triangle_chain_family(),
      recursive_family(),
      symm_mirror_family(),
      symm_direct_family(),
      rank_update_family(),
      // CUDA.
      hopper_family(),
      mma_family(),
      tma_mma_family(),
      repack_family(),
      split_f32_family(),
      // OpenCL GPUs.
      ptx_mma_family(),
      triangle_rows_family(),
      // OpenCL CPUs.
      cpu_packed_family(),
      cpu_small_family(),
      cpu_direct_family(),
      cpu_trsm_family(),
  };
  return kFamilies;
}

}  // namespace tw
