// The OpenCL collector: a layer that the loader finds through OPENCL_LAYERS.
// A call passes through `traced`, which times the host's side, then `timed`, which watches the device's.
#include <CL/cl_layer.h>

#include <algorithm>
#include <cstring>
#include <tuple>
#include <utility>

#include "profile/collect/calls.hpp"
#include "profile/collect/opencl/commands.hpp"

namespace tw::profile::opencl {
namespace {

cl_icd_dispatch timed;
cl_icd_dispatch traced;

template <class T>
Argument argument_of(const T& value) {
  Argument argument = Argument::of(value);
  if (std::is_same_v<T, cl_int*>) argument.form = Argument::Form::status;
  return argument;
}

template <class Result, class... Arguments>
Result call_traced(const char* name, Result (*function)(Arguments...), Arguments... arguments) {
  const Time begin = now();
  if constexpr (std::is_void_v<Result>) {
    function(arguments...);
    record_call("OpenCL", name, begin, {argument_of(arguments)...}, nullptr);
  } else {
    const Result result = function(arguments...);
    const Argument described = Argument::of(result);
    record_call("OpenCL", name, begin, {argument_of(arguments)...}, &described);
    return result;
  }
}

template <auto kEntry>
void trace(const char* function) {
  // Entries for other systems' functions are plain pointers.
  if constexpr (!std::is_same_v<decltype(kEntry), void * cl_icd_dispatch::*>) {
    static const char* const name = function;
    if (driver.*kEntry != nullptr)
      traced.*kEntry = [](auto... arguments) { return call_traced(name, timed.*kEntry, arguments...); };
  }
}

/// Enqueues with an event, whether or not the program asked for one.
template <class Function, class Describe, class... Arguments>
auto enqueue(Function function, Describe describe, cl_command_queue queue, Arguments... arguments) {
  std::tuple<cl_command_queue, Arguments...> changed(queue, arguments...);
  cl_event event = nullptr;
  cl_event* const wanted = std::exchange(std::get<cl_event*>(changed), &event);
  Origin origin = Origin::here();
  const auto result = std::apply(function, changed);
  if (event == nullptr) return result;
  if (wanted != nullptr) {
    *wanted = event;
    driver.clRetainEvent(event);
  }
  watch(queue, event, describe(std::make_tuple(arguments...)), std::move(origin));
  return result;
}

/// `describe` makes a Command from the tuple of arguments after the queue.
template <auto kEntry, class Describe>
void time_command(Describe /*describe*/) {
  timed.*kEntry = [](auto... arguments) { return enqueue(driver.*kEntry, Describe{}, arguments...); };
}

std::size_t bytes_in(std::size_t size) { return size; }
std::size_t bytes_in(const std::size_t* region) { return region[0] * region[1] * region[2]; }

/// A transfer whose size or region is argument `kSize`, in pixels of argument `kImage` if there is one.
template <const std::string_view& kName, std::size_t kSize, int kImage = -1>
struct Transfer {
  template <class Arguments>
  Command operator()(const Arguments& arguments) const {
    std::size_t bytes = bytes_in(std::get<kSize>(arguments));
    if constexpr (kImage >= 0)
      bytes *=
          info_value<std::size_t>(driver.clGetImageInfo, std::get<kImage>(arguments), CL_IMAGE_ELEMENT_SIZE);
    return {Kind::transfer, std::string(kName), bytes};
  }
};

Command kernel_command(cl_kernel kernel, cl_uint dimensions, const std::size_t* global,
                       const std::size_t* local) {
  Command command{Kind::kernel, info_text(driver.clGetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME)};
  const auto add_sizes = [&](const char* label, const std::size_t* sizes) {
    for (cl_uint i = 0; sizes != nullptr && i < dimensions; ++i)
      command.detail += (i == 0 ? label : "x") + std::to_string(sizes[i]);
  };
  if (settings().disassemble) {
    cl_ulong bytes = 0;  // stays so where the kernel is for several devices
    driver.clGetKernelWorkGroupInfo(kernel, nullptr, CL_KERNEL_LOCAL_MEM_SIZE, sizeof bytes, &bytes, nullptr);
    command.bytes = bytes;
  }
  if (settings().trace) {
    add_sizes("global ", global);
    add_sizes(", local ", local);
  }
  return command;
}

void time_commands() {
  using Table = cl_icd_dispatch;
  static constexpr std::string_view kMap = "map";
  time_command<&Table::clEnqueueNDRangeKernel>([](const auto& a) {
    return kernel_command(std::get<0>(a), std::get<1>(a), std::get<3>(a), std::get<4>(a));
  });
  time_command<&Table::clEnqueueTask>(
      [](const auto& a) { return kernel_command(std::get<0>(a), 0, nullptr, nullptr); });
  time_command<&Table::clEnqueueReadBuffer>(Transfer<kDeviceToHost, 3>{});
  time_command<&Table::clEnqueueReadBufferRect>(Transfer<kDeviceToHost, 4>{});
  time_command<&Table::clEnqueueReadImage>(Transfer<kDeviceToHost, 3, 0>{});
  time_command<&Table::clEnqueueWriteBuffer>(Transfer<kHostToDevice, 3>{});
  time_command<&Table::clEnqueueWriteBufferRect>(Transfer<kHostToDevice, 4>{});
  time_command<&Table::clEnqueueWriteImage>(Transfer<kHostToDevice, 3, 0>{});
  time_command<&Table::clEnqueueCopyBuffer>(Transfer<kDeviceToDevice, 4>{});
  time_command<&Table::clEnqueueCopyBufferRect>(Transfer<kDeviceToDevice, 4>{});
  time_command<&Table::clEnqueueCopyImage>(Transfer<kDeviceToDevice, 4, 0>{});
  time_command<&Table::clEnqueueCopyImageToBuffer>(Transfer<kDeviceToDevice, 3, 0>{});
  time_command<&Table::clEnqueueCopyBufferToImage>(Transfer<kDeviceToDevice, 4, 1>{});
  time_command<&Table::clEnqueueFillBuffer>(Transfer<kFill, 4>{});
  time_command<&Table::clEnqueueFillImage>(Transfer<kFill, 3, 0>{});
  time_command<&Table::clEnqueueMapBuffer>(Transfer<kMap, 4>{});
  time_command<&Table::clEnqueueMapImage>(Transfer<kMap, 4, 0>{});
  time_command<&Table::clEnqueueSVMMap>(Transfer<kMap, 3>{});
  time_command<&Table::clEnqueueSVMMemcpy>(Transfer<kAnyCopy, 3>{});
  time_command<&Table::clEnqueueSVMMemFill>(Transfer<kFill, 3>{});
}

/// SYCL moves data with Intel's unified memory extension, whose functions bypass the loader.
template <const std::string_view& kName, const std::string_view& kTransfer, class... Arguments>
cl_int enqueue_extension(cl_command_queue queue, Arguments... arguments) {
  const auto run = [](cl_command_queue queue, Arguments... arguments) {
    const auto device = info_value<cl_device_id>(driver.clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE);
    const auto platform = info_value<cl_platform_id>(driver.clGetDeviceInfo, device, CL_DEVICE_PLATFORM);
    const auto function = reinterpret_cast<cl_int (*)(cl_command_queue, Arguments...)>(
        driver.clGetExtensionFunctionAddressForPlatform(platform, kName.data()));
    if (function == nullptr) return CL_INVALID_COMMAND_QUEUE;
    return enqueue(function, Transfer<kTransfer, 3>{}, queue, arguments...);
  };
  return call_traced(kName.data(), +run, queue, arguments...);
}

void* find_extension(cl_platform_id platform, const char* name) {
  static constexpr std::string_view kCopyName = "clEnqueueMemcpyINTEL";
  static constexpr std::string_view kFillName = "clEnqueueMemFillINTEL";
  void* const function = driver.clGetExtensionFunctionAddressForPlatform(platform, name);
  if (function == nullptr) return nullptr;
  if (name == kCopyName)
    return reinterpret_cast<void*>(&enqueue_extension<kCopyName, kAnyCopy, cl_bool, void*, const void*,
                                                      std::size_t, cl_uint, const cl_event*, cl_event*>);
  if (name == kFillName)
    return reinterpret_cast<void*>(&enqueue_extension<kFillName, kFill, void*, const void*, std::size_t,
                                                      std::size_t, cl_uint, const cl_event*, cl_event*>);
  return function;
}

cl_command_queue create_queue(cl_context context, cl_device_id device, cl_bitfield properties,
                              cl_int* status) {
  cl_command_queue queue =
      driver.clCreateCommandQueue(context, device, properties | CL_QUEUE_PROFILING_ENABLE, status);
  if (queue != nullptr) add_queue(queue, (properties & CL_QUEUE_PROFILING_ENABLE) == 0);
  return queue;
}

cl_command_queue create_queue_from_list(cl_context context, cl_device_id device,
                                        const cl_queue_properties* given, cl_int* status) {
  cl_bitfield properties = 0;
  std::vector<cl_queue_properties> list;
  for (; given != nullptr && given[0] != 0; given += 2) {
    if (given[0] == CL_QUEUE_PROPERTIES) properties = given[1];
    if (given[0] != CL_QUEUE_PROPERTIES) list.insert(list.end(), given, given + 2);
  }
  list.insert(list.end(), {CL_QUEUE_PROPERTIES, properties | CL_QUEUE_PROFILING_ENABLE, 0});
  cl_command_queue queue = driver.clCreateCommandQueueWithProperties(context, device, list.data(), status);
  if (queue != nullptr) add_queue(queue, (properties & CL_QUEUE_PROFILING_ENABLE) == 0);
  return queue;
}

cl_int query_queue(cl_command_queue queue, cl_command_queue_info what, std::size_t size, void* value,
                   std::size_t* needed) {
  const cl_int status = driver.clGetCommandQueueInfo(queue, what, size, value, needed);
  if (status == CL_SUCCESS && what == CL_QUEUE_PROPERTIES && value != nullptr && hides_profiling(queue))
    *static_cast<cl_bitfield*>(value) &= ~cl_bitfield{CL_QUEUE_PROFILING_ENABLE};
  return status;
}

/// AMD's binaries are code objects. PoCL's are read from its cache instead, and others' are closed formats.
cl_kernel create_kernel_keeping_code(cl_program program, const char* name, cl_int* status) {
  constexpr cl_uint kAmdGpu = 0x1002;
  cl_kernel kernel = driver.clCreateKernel(program, name, status);
  if (kernel == nullptr) return nullptr;
  const auto count = info_value<cl_uint>(driver.clGetProgramInfo, program, CL_PROGRAM_NUM_DEVICES);
  std::vector<cl_device_id> devices(count);
  driver.clGetProgramInfo(program, CL_PROGRAM_DEVICES, count * sizeof(void*), devices.data(), nullptr);
  if (count == 0 || info_value<cl_uint>(driver.clGetDeviceInfo, devices[0], CL_DEVICE_VENDOR_ID) != kAmdGpu)
    return kernel;
  std::vector<std::size_t> sizes(count);
  driver.clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, count * sizeof(std::size_t), sizes.data(),
                          nullptr);
  std::vector<std::string> binaries(count);
  std::vector<char*> pointers(count);
  for (cl_uint i = 0; i < count; ++i) pointers[i] = binaries[i].assign(sizes[i], '\0').data();
  if (driver.clGetProgramInfo(program, CL_PROGRAM_BINARIES, count * sizeof(char*), pointers.data(),
                              nullptr) == CL_SUCCESS)
    std::ranges::for_each(binaries, keep_code);
  return kernel;
}

template <auto kEntry>
void collect_after() {
  timed.*kEntry = [](auto... arguments) {
    const cl_int status = (driver.*kEntry)(arguments...);
    collect_finished();
    return status;
  };
}

}  // namespace
}  // namespace tw::profile::opencl

TW_ENTRY_POINT cl_int clGetLayerInfo(cl_layer_info name, std::size_t size, void* value, std::size_t* needed) {
  constexpr cl_layer_api_version kVersion = CL_LAYER_API_VERSION_100;
  if (name != CL_LAYER_API_VERSION || (value != nullptr && size < sizeof kVersion)) return CL_INVALID_VALUE;
  if (value != nullptr) std::memcpy(value, &kVersion, sizeof kVersion);
  if (needed != nullptr) *needed = sizeof kVersion;
  return CL_SUCCESS;
}

TW_ENTRY_POINT cl_int clInitLayer(cl_uint entries, const cl_icd_dispatch* target, cl_uint* our_entries,
                                  const cl_icd_dispatch** ours) {
  using namespace tw::profile::opencl;
  // There is one set of tables, so a second loader in the process, or a second listing, goes without.
  if (driver.clGetPlatformIDs != nullptr) return CL_INVALID_OPERATION;
  *our_entries = std::min<cl_uint>(entries, sizeof driver / sizeof(void*));
  std::memcpy(&driver, target, *our_entries * sizeof(void*));

  timed = driver;
  timed.clCreateCommandQueue = create_queue;
  timed.clCreateCommandQueueWithProperties = create_queue_from_list;
  timed.clGetCommandQueueInfo = query_queue;
  timed.clGetExtensionFunctionAddressForPlatform = find_extension;
  if (tw::profile::settings().disassemble) timed.clCreateKernel = create_kernel_keeping_code;
  time_commands();
  collect_after<&cl_icd_dispatch::clFinish>();
  collect_after<&cl_icd_dispatch::clWaitForEvents>();
  collect_after<&cl_icd_dispatch::clReleaseCommandQueue>();

#define TW_FUNCTION(name) trace<&cl_icd_dispatch::name>(#name);
#include "opencl_functions.inc"
#undef TW_FUNCTION
  *ours = &traced;
  return CL_SUCCESS;
}
