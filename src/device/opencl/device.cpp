#include <algorithm>

#include "device/backends.hpp"
#include "device/opencl/executable.hpp"
#include "device/opencl/platforms.hpp"
#include "device/opencl/pocl.hpp"
#include "device/opencl/program.hpp"
#include "device/opencl/queue.hpp"

namespace tw::opencl {
namespace {

class ContextDevice final : public Device {
 public:
  ContextDevice(Owned<cl_context> context, Owned<cl_device_id> device)
      : owned_device_(std::move(device)),
        owned_context_(std::move(context)),
        context_{owned_context_.get(), owned_device_.get()},
        info_(info_of(context_.device)),
        compiler_(context_, info_),
        pool_(context_.context) {}

  const DeviceInfo& info() const override { return info_; }
  void* native_context() const override { return context_.context; }
  const Compiler& compiler() const override { return compiler_; }

  std::shared_ptr<Kernel> load(const KernelSource& source, const Binary& binary) override {
    return std::make_shared<LoadedKernel>(context_, source, binary);
  }

  std::unique_ptr<Executable> link(Schedule schedule, std::vector<std::shared_ptr<Kernel>> kernels) override {
    return make_executable(context_, grid_dimension(info_), pool_, std::move(schedule), std::move(kernels));
  }

  Buffer allocate(Index bytes) override {
    const std::unique_ptr<Stream> queue = create_stream();
    Block block = allocate_block(context_.context, static_cast<cl_command_queue>(queue->native()), bytes);
    queue->finish();
    return std::move(block.memory);
  }

  std::optional<Index> size_of_buffer(void* base) const override {
    auto* const memory = static_cast<cl_mem>(base);
    require(query<cl_context>(clGetMemObjectInfo, memory, CL_MEM_CONTEXT) == context_.context,
            "the buffer belongs to another context than the handle's");
    require(query<cl_mem_object_type>(clGetMemObjectInfo, memory, CL_MEM_TYPE) == CL_MEM_OBJECT_BUFFER,
            "the memory object is not a buffer");
    return static_cast<Index>(query<std::size_t>(clGetMemObjectInfo, memory, CL_MEM_SIZE));
  }

  std::unique_ptr<Stream> create_stream() override { return make_queue(context_); }

 private:
  Owned<cl_device_id> owned_device_;
  Owned<cl_context> owned_context_;
  Context context_;
  DeviceInfo info_;
  ProgramCompiler compiler_;
  ScratchPool pool_;
};

}  // namespace

std::vector<DeviceInfo> list() {
  std::vector<DeviceInfo> infos;
  for (cl_device_id device : all_devices()) infos.push_back(info_of(device));
  return infos;
}

std::shared_ptr<Device> open(int index) {
  const std::vector<cl_device_id> devices = all_devices();
  if (index < 0 || index >= std::ssize(devices))
    fail(TW_NO_DEVICE, "there is no device opencl:{}; this machine has {} OpenCL devices", index,
         devices.size());
  cl_device_id device = devices[index];
  auto* const platform = query<cl_platform_id>(clGetDeviceInfo, device, CL_DEVICE_PLATFORM);
  const std::array<cl_context_properties, 3> properties = {
      CL_CONTEXT_PLATFORM, reinterpret_cast<cl_context_properties>(platform), 0};
  const auto context =
      create("creating a context", clCreateContext, properties.data(), 1, &device, nullptr, nullptr);
  return attach(context.get(), device);
}

std::shared_ptr<Device> attach(void* context, void* device) {
  const Context given{static_cast<cl_context>(context), static_cast<cl_device_id>(device)};
  const auto members = query<std::vector<cl_device_id>>(clGetContextInfo, given.context, CL_CONTEXT_DEVICES);
  // PoCL lists a sub-device's parent in its place.
  const auto is_member = [&](cl_device_id id) { return std::ranges::find(members, id) != members.end(); };
  require(is_member(given.device) ||
              is_member(query<cl_device_id>(clGetDeviceInfo, given.device, CL_DEVICE_PARENT_DEVICE)),
          "device is not one of the context's devices");
  check(clRetainContext(given.context), "retaining the context");
  Owned<cl_context> owned_context(given.context);
  check(clRetainDevice(given.device), "retaining the device");
  return std::make_shared<ContextDevice>(std::move(owned_context), Owned<cl_device_id>(given.device));
}

}  // namespace tw::opencl
