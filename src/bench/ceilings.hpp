#pragma once

#include <set>

#include "runtime/handle.hpp"

namespace tw {

/// The best rates that could be measured on a device.
struct Ceilings {
  double gb_s = 0;                 ///< The faster of reading and copying a buffer far larger than the cache.
  std::map<Type, double> gflop_s;  ///< The fastest of bare multiply-adds, our large GEMM and the vendor's.
};

/// Types that the device lacks are left out.
Ceilings measure_ceilings(Handle& handle, const std::set<Type>& types);

}  // namespace tw
