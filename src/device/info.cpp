#include "device/info.hpp"

namespace tw {

Set<Capability> DeviceInfo::capabilities() const {
  using enum Capability;
  constexpr double kFullRateF64 = 0.25;  // below this, f64 tensor cores exist only for compatibility
  const bool is_cuda = backend == Backend::cuda;
  Set<Capability> set = is_cuda ? Set{cuda_cpp, pointers, graphs} : Set{opencl_c};
  set.insert(is_cpu ? cpu : gpu);
  if (sm >= 80) set.insert(mma_sync);
  if (sm >= 80 && f64_rate >= kFullRateF64) set.insert(f64_tensor_cores);
  if (is_cuda && sm >= 90) set.insert(clusters);
  if (is_cuda && sm == 90) set.insert(wgmma);
  return set;
}

}  // namespace tw
