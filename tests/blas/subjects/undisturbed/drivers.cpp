// A program that uses OpenCL or CUDA itself, after a call on host memory.

#include <CL/cl.h>
#include <dlfcn.h>

#include <cstdlib>
#include <fstream>

#include "subject.hpp"

namespace {

/// The drivers are opened only when a scenario says, and need no toolkit to build.
template <class Result = int, class... Args>
Result call_in(const char* library, const char* function, Args... args) {
  return reinterpret_cast<Result (*)(Args...)>(dlsym(dlopen(library, RTLD_NOW), function))(args...);
}

template <class... Args>
int cuda(const char* function, Args... args) {
  return call_in("libcuda.so.1", function, args...);
}

template <class Result = int, class... Args>
Result opencl(const char* function, Args... args) {
  return call_in<Result>("libOpenCL.so.1", function, args...);
}

void listing_drivers() {
  make_the_call();
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);) {
    for (const char* driver : {"libpocl", "libLLVM", "libcuda", "libnvrtc"}) {
      if (line.find(driver) != std::string::npos) std::printf("%s ", driver);
    }
  }
}

/// The driver's own threads do the copy, so it would hang where they had stayed in the parent.
int copy_with_opencl() {
  void* platform = nullptr;
  void* device = nullptr;
  opencl("clGetPlatformIDs", 1, &platform, nullptr);
  opencl("clGetDeviceIDs", platform, cl_device_type{CL_DEVICE_TYPE_ALL}, 1, &device, nullptr);
  void* const context = opencl<void*>("clCreateContext", nullptr, 1, &device, nullptr, nullptr, nullptr);
  void* const queue = opencl<void*>("clCreateCommandQueue", context, device, cl_ulong{0}, nullptr);
  int value = 0;
  void* const buffer = opencl<void*>("clCreateBuffer", context, cl_mem_flags{CL_MEM_READ_WRITE}, sizeof value,
                                     nullptr, nullptr);
  return opencl("clEnqueueWriteBuffer", queue, buffer, CL_TRUE, std::size_t{0}, sizeof value, &value, 0,
                nullptr, nullptr);
}

void hiding_the_gpus() {
  make_the_call();
  setenv("CUDA_VISIBLE_DEVICES", "", 1);
  int count = 0;
  cuda("cuInit", 0);
  cuda("cuDeviceGetCount", &count);
  std::printf("gpus %d", count);
}

void capturing_a_graph() {
  constexpr int kGlobalMode = 0;
  void* context = nullptr;
  void* stream = nullptr;
  void* graph = nullptr;
  cuda("cuInit", 0);
  cuda("cuDevicePrimaryCtxRetain", &context, 0);
  cuda("cuCtxSetCurrent", context);
  cuda("cuStreamCreate", &stream, 0);
  std::printf("begun %d, ", cuda("cuStreamBeginCapture_v2", stream, kGlobalMode));
  make_the_call();
  std::printf("ended %d", cuda("cuStreamEndCapture", stream, &graph));
}

std::function<void()> forking_to(int (*use_driver)()) {
  return [use_driver] {
    make_the_call();
    std::printf("child %d", in_a_fork(use_driver));
  };
}

}  // namespace

Scenarios driver_scenarios() {
  return {{"drivers", listing_drivers},
          {"fork_to_opencl", forking_to(copy_with_opencl)},
          {"fork_to_cuda", forking_to([] { return cuda("cuInit", 0); })},
          {"hiding_gpus", hiding_the_gpus},
          {"capture", capturing_a_graph}};
}
