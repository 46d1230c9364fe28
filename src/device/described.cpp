#include "device/info.hpp"
#include "problem/error.hpp"

namespace tw {
namespace {

/// One die of an MI250X, or an MI300X. AMD's OpenCL names a device by its target.
DeviceInfo described_amd_device(std::string_view target) {
  const bool is_later = target == "gfx942";
  const Index memory_bytes = (is_later ? 196'000 : 65'000) * kMiB;
  return {.name = std::string(target),
          .vendor = "AMD",
          .driver = "described",
          .compute_units = is_later ? 304 : 110,
          .clock_ghz = is_later ? 2.1 : 1.7,
          .bandwidth_gb_s = is_later ? 5300.0 : 1638.0,
          .memory_bytes = memory_bytes,
          .max_allocation_bytes = memory_bytes,
          .cache_bytes = (is_later ? 256 : 8) * kMiB,
          .shared_bytes = 64 * kKiB,
          .unit_shared_bytes = 64 * kKiB,
          .max_block_threads = 256,
          .f64_rate = 0.5};
}

}  // namespace

DeviceInfo described_device(std::string_view architecture) {
  if (architecture == "gfx90a" || architecture == "gfx942") return described_amd_device(architecture);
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
    fail(TW_INVALID_ARGUMENT, "no description of architecture '{}': try sm_80, sm_90a, gfx90a or gfx942",
         architecture);
  }
  info.unit_shared_bytes = info.shared_bytes + kKiB;
  return info;
}

}  // namespace tw
