#include <algorithm>

#include "device/backends.hpp"
#include "device/cuda/executable.hpp"
#include "device/cuda/stream.hpp"

namespace tw::cuda {
namespace {

int device_count() {
  int count = 0;
  if (const Driver* found = find_driver()) found->cuDeviceGetCount(&count);
  return count;
}

CUdevice device_at(int index) {
  const Driver& api = driver();
  require(index < device_count(), "there is no device cuda:{}; see `tilewright devices`", index);
  CUdevice device = 0;
  check(api.cuDeviceGet(&device, index), "finding the device");
  return device;
}

DeviceInfo describe_device(CUdevice device) {
  const auto attribute = [device](CUdevice_attribute which) {
    int value = 0;
    check(driver().cuDeviceGetAttribute(&value, which, device), "reading the device's limits");
    return value;
  };
  std::array<char, 256> name{};
  std::size_t memory = 0;
  int version = 0;
  check(driver().cuDeviceGetName(name.data(), name.size(), device), "reading the device's name");
  check(driver().cuDeviceTotalMem(&memory, device), "reading the device's memory size");
  driver().cuDriverGetVersion(&version);
  const double memory_ghz = attribute(CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE) / 1e6;
  return {.backend = Backend::cuda,
          .name = name.data(),
          .vendor = "NVIDIA",
          .driver = fmt::format("CUDA {}.{}", version / 1000, version % 1000 / 10),
          .sm = attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) * 10 +
                attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR),
          .compute_units = attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
          .clock_ghz = attribute(CU_DEVICE_ATTRIBUTE_CLOCK_RATE) / 1e6,
          .bandwidth_gb_s = 2 * memory_ghz * attribute(CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH) / 8,
          .memory_bytes = static_cast<Index>(memory),
          .max_allocation_bytes = static_cast<Index>(memory),
          .cache_bytes = attribute(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE),
          .shared_bytes = attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN),
          .unit_shared_bytes = attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR),
          .max_block_threads = attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK),
          .f64_rate = 1.0 / attribute(CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO)};
}

class CudaDevice final : public Device {
 public:
  CudaDevice(std::shared_ptr<CUctx_st> context, CUdevice device)
      : context_(std::move(context)),
        device_(device),
        info_(describe_device(device)),
        compiler_(make_compiler(info_.sm)) {}

  const DeviceInfo& info() const override { return info_; }
  void* native_context() const override { return context_.get(); }
  const Compiler& compiler() const override { return *compiler_; }

  std::shared_ptr<Kernel> load(const KernelSource& source, const Binary& binary) override {
    return std::make_shared<CudaKernel>(context_.get(), info_, source, binary);
  }

  std::unique_ptr<Executable> link(Schedule schedule, std::vector<std::shared_ptr<Kernel>> kernels) override {
    ScratchPool* const pool = schedule.scratch_bytes > 0 ? &scratch() : nullptr;
    return std::make_unique<CudaExecutable>(context_.get(), info_, pool, std::move(schedule),
                                            std::move(kernels));
  }

  Buffer allocate(Index bytes) override { return new_memory(context_.get(), std::max<Index>(bytes, 1)); }

  std::shared_ptr<void> pin(void* memory, Index bytes) override {
    return own<void*>(context_.get(), driver().cuMemHostUnregister, fmt::format("pinning {} bytes", bytes),
                      [=](void** pinned) { return driver().cuMemHostRegister(*pinned = memory, bytes, 0); });
  }

  std::optional<Index> size_of_buffer(void* /*base*/) const override { return std::nullopt; }
  std::unique_ptr<Stream> create_stream() override { return make_stream(context_.get()); }

 private:
  ScratchPool& scratch() {
    const std::lock_guard lock(scratch_mutex_);
    if (!scratch_) scratch_.emplace(context_.get(), device_);
    return *scratch_;
  }

  std::shared_ptr<CUctx_st> context_;
  CUdevice device_;
  DeviceInfo info_;
  std::unique_ptr<Compiler> compiler_;
  std::mutex scratch_mutex_;
  std::optional<ScratchPool> scratch_;
};

}  // namespace

std::vector<DeviceInfo> list() {
  std::vector<DeviceInfo> devices(device_count());
  for (std::size_t i = 0; i < devices.size(); ++i)
    devices[i] = describe_device(device_at(static_cast<int>(i)));
  return devices;
}

std::shared_ptr<Device> open(int index) {
  const CUdevice device = device_at(index);
  CUcontext primary = nullptr;
  check(driver().cuDevicePrimaryCtxRetain(&primary, device), "creating a context");
  const auto release = [device](CUcontext /*context*/) { driver().cuDevicePrimaryCtxRelease(device); };
  return std::make_shared<CudaDevice>(std::shared_ptr<CUctx_st>(primary, release), device);
}

std::shared_ptr<Device> attach(void* context) {
  auto* given = static_cast<CUcontext>(context);
  if (given == nullptr) check(driver().cuCtxGetCurrent(&given), "finding the current context");
  if (given == nullptr) return open(0);
  const ContextScope scope(given);
  CUdevice device = 0;
  check(driver().cuCtxGetDevice(&device), "finding the context's device");
  const auto leave_to_the_caller = [](CUcontext /*context*/) {};
  return std::make_shared<CudaDevice>(std::shared_ptr<CUctx_st>(given, leave_to_the_caller), device);
}

}  // namespace tw::cuda
