#include "device/info.hpp"
#include "problem/error.hpp"

namespace tw {

DeviceInfo described_device(std::string_view architecture) {
  DeviceInfo info{.backend = Backend::cuda, .vendor = "NVIDIA", .driver = "described"};
  info.max_block_threads = 1024;
  info.memory_bytes = info.max_allocation_bytes = 80'000 * kMiB;
  info.f64_rate = 0.5;
  if (architecture == "sm_90a" || architecture == "sm_90") {
    info.name = "NVIDIA H100 80GB HBM3";
    info.sm = 90;
    info.compute_units = 132;
    info.clock_ghz = 1.98;
    info.bandwidth_gb_s = 3352;
    info.cache_bytes = 50 * kMiB;
    info.shared_bytes = 227 * kKiB;
  } else if (architecture == "sm_80") {
    info.name = "NVIDIA A100-SXM4-80GB";
    info.sm = 80;
    info.compute_units = 108;
    info.clock_ghz = 1.41;
    info.bandwidth_gb_s = 2039;
    info.cache_bytes = 40 * kMiB;
    info.shared_bytes = 163 * kKiB;
  } else {
    fail(TW_INVALID_ARGUMENT, "no description of architecture '{}': try sm_80 or sm_90a", architecture);
  }
  info.unit_shared_bytes = info.shared_bytes + kKiB;
  return info;
}

}  // namespace tw
