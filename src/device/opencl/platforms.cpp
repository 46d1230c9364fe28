#include "device/opencl/platforms.hpp"

#include <CL/cl_ext.h>
#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <mutex>

#include "device/opencl/pocl.hpp"
#include "problem/text.hpp"

namespace tw::opencl {
namespace {

template <class Result>
Result property(cl_device_id device, cl_device_info name) {
  return query<Result>(clGetDeviceInfo, device, name);
}

std::string text_property(cl_device_id device, cl_device_info name) {
  return std::string(trimmed(property<std::string>(device, name)));
}

Index default_stack_bytes() {
  pthread_attr_t attributes;
  std::size_t bytes = 0;
  pthread_attr_init(&attributes);
  pthread_attr_getstacksize(&attributes, &bytes);
  pthread_attr_destroy(&attributes);
  return static_cast<Index>(bytes);
}

/// A CPU device is the host, so the host can tell what OpenCL does not.
void describe_cpu(cl_device_id device, DeviceInfo& info) {
  const auto lanes = property<cl_uint>(device, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT);
  info.vector_bytes = std::clamp(static_cast<int>(lanes * sizeof(float)), 16, 64);
#ifdef __x86_64__
  info.vector_registers = info.vector_bytes == 64 ? 32 : 16;
#else
  info.vector_registers = 32;
#endif
  const Index level_2 = sysconf(_SC_LEVEL2_CACHE_SIZE);
  info.unit_cache_bytes = level_2 > 0 ? level_2 : 512 * kKiB;
  if (info.cache_bytes <= info.unit_cache_bytes)  // Intel's driver reports the second level
    info.cache_bytes = std::max<Index>(info.unit_cache_bytes, sysconf(_SC_LEVEL3_CACHE_SIZE));
  info.stack_bytes = default_stack_bytes();
  info.bandwidth_gb_s = std::min(14.0 * info.compute_units, 60.0 + 2.0 * info.compute_units);
  info.f64_rate = 0.5;
}

void describe_gpu(cl_device_id device, DeviceInfo& info) {
  const bool integrated = property<cl_bool>(device, CL_DEVICE_HOST_UNIFIED_MEMORY) == CL_TRUE;
  info.bandwidth_gb_s = integrated ? 60 : 12.0 * info.compute_units;
  info.f64_rate = info.name.starts_with("gfx9") ? 0.5 : 1.0 / 16;
  if (text_property(device, CL_DEVICE_EXTENSIONS).find("cl_nv_device_attribute_query") == std::string::npos)
    return;
  info.sm = static_cast<int>(10 * property<cl_uint>(device, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV) +
                             property<cl_uint>(device, CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV));
  const bool is_for_data_centres = info.sm % 10 == 0 && info.sm >= 60 && info.sm <= 100;
  info.f64_rate = is_for_data_centres ? 0.5 : 1.0 / 64;
  if (info.sm == 80 || info.sm == 90) {
    // NVIDIA's OpenCL reports the first-level caches, and a block's share of local memory alone.
    const DeviceInfo typical = described_device(fmt::format("sm_{}", info.sm));
    info.bandwidth_gb_s = typical.bandwidth_gb_s;
    info.cache_bytes = typical.cache_bytes;
    info.unit_shared_bytes = typical.unit_shared_bytes;
  }
}

/// As it starts, the loader in NVIDIA's toolkit cuts the list of drivers in the environment after the first.
/// Our workers and the program's children would then find fewer devices than we do.
void start_loader() {
  constexpr const char* kDrivers = "OCL_ICD_FILENAMES";
  ensure_pocl_cache();
  const std::optional<std::string> drivers = environment(kDrivers);
  cl_uint count = 0;
  clGetPlatformIDs(0, nullptr, &count);
  if (drivers && drivers != environment(kDrivers)) setenv(kDrivers, drivers->c_str(), 1);
}

}  // namespace

std::vector<cl_device_id> all_devices() {
  static std::once_flag once;
  std::call_once(once, start_loader);
  cl_uint count = 0;
  if (clGetPlatformIDs(0, nullptr, &count) != CL_SUCCESS || count == 0) return {};
  std::vector<cl_platform_id> platforms(count);
  check(clGetPlatformIDs(count, platforms.data(), nullptr), "listing platforms");

  std::vector<cl_device_id> devices;
  for (cl_platform_id platform : platforms) {
    if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count) != CL_SUCCESS || count == 0)
      continue;
    devices.resize(devices.size() + count);
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count, &*(devices.end() - count), nullptr),
          "listing devices");
  }
  return devices;
}

DeviceInfo info_of(cl_device_id device) {
  const auto type = property<cl_device_type>(device, CL_DEVICE_TYPE);
  auto* const platform = property<cl_platform_id>(device, CL_DEVICE_PLATFORM);
  DeviceInfo info{.backend = Backend::opencl,
                  .is_cpu = (type & (CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU)) == CL_DEVICE_TYPE_CPU,
                  .name = text_property(device, CL_DEVICE_NAME),
                  .vendor = text_property(device, CL_DEVICE_VENDOR)};
  info.driver =
      fmt::format("{}; {}", trimmed(query<std::string>(clGetPlatformInfo, platform, CL_PLATFORM_VERSION)),
                  text_property(device, CL_DRIVER_VERSION));
  info.compute_units = std::max(static_cast<int>(property<cl_uint>(device, CL_DEVICE_MAX_COMPUTE_UNITS)), 1);
  const auto megahertz = property<cl_uint>(device, CL_DEVICE_MAX_CLOCK_FREQUENCY);
  info.clock_ghz = megahertz > 0 ? megahertz / 1e3 : 2.5;  // virtual machines may not tell
  info.memory_bytes = static_cast<Index>(property<cl_ulong>(device, CL_DEVICE_GLOBAL_MEM_SIZE));
  info.max_allocation_bytes = static_cast<Index>(property<cl_ulong>(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE));
  info.cache_bytes = static_cast<Index>(property<cl_ulong>(device, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE));
  info.shared_bytes = static_cast<Index>(property<cl_ulong>(device, CL_DEVICE_LOCAL_MEM_SIZE));
  info.unit_shared_bytes = info.shared_bytes;
  info.max_block_threads = static_cast<int>(
      std::min(property<std::size_t>(device, CL_DEVICE_MAX_WORK_GROUP_SIZE),
               property<std::vector<std::size_t>>(device, CL_DEVICE_MAX_WORK_ITEM_SIZES).at(0)));
  info.is_cpu ? describe_cpu(device, info) : describe_gpu(device, info);
  if (text_property(device, CL_DEVICE_EXTENSIONS).find("cl_khr_fp64") == std::string::npos) info.f64_rate = 0;
  return info;
}

}  // namespace tw::opencl
