#include "families/family.hpp"

namespace tw {

// Portable: CUDA and OpenCL.
const Family* scale_family();
const Family* tiled_family();

// CUDA.

// OpenCL CPUs.

std::span<const Family* const> all_families() {
  static const Family* const kFamilies[] = {
      // Portable.
      scale_family(), tiled_family(),
      // CUDA.
      // OpenCL CPUs.
  };
  return kFamilies;
}

}  // namespace tw
