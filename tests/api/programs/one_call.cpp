// one_call LIBRARY DEVICE ENDING: multiplies once through the library, then leaves `main` untidily.
// ENDING is `leave`, `release` (the context, but not the handle) or `dlclose`.
#include <CL/cl.h>
#include <dlfcn.h>
#include <tilewright/tilewright.h>

#include <cstdio>

#include "device/device.hpp"

namespace {

struct Resources {
  std::shared_ptr<tw::Device> device;
  std::unique_ptr<tw::Stream> stream = device->create_stream();
  tw::Buffer memory = device->allocate(3 * sizeof(float));
};

// Never freed, but reachable, so that a leak checker has nothing to say.
Resources* volatile resources = nullptr;
tw_handle handle = nullptr;

}  // namespace

#define LOADED(function) reinterpret_cast<decltype(&(function))>(dlsym(library, #function))

int main(int argc, char** argv) {
  void* const library = argc == 4 ? dlopen(argv[1], RTLD_NOW) : nullptr;
  if (library == nullptr) return 2;
  resources = new Resources{tw::open_device(argv[2])};
  void* const stream = resources->stream->native();
  void* const memory = resources->memory.get();

  if (resources->device->info().backend == tw::Backend::cuda) {
    LOADED(tw_create_cuda)(&handle, nullptr);
  } else {
    void* device = nullptr;
    clGetCommandQueueInfo(static_cast<cl_command_queue>(stream), CL_QUEUE_DEVICE, sizeof device, &device,
                          nullptr);
    LOADED(tw_create_opencl)(&handle, resources->device->native_context(), device, nullptr);
  }
  std::array<float, 3> values = {6, 7, 0};
  resources->stream->upload({memory}, values.data(), sizeof values);
  const tw_call call{.size = sizeof call,
                     .type = TW_F32,
                     .m = 1,
                     .n = 1,
                     .k = 1,
                     .batch = 1,
                     .alpha = {1},
                     .a = {memory, 0, 1},
                     .b = {memory, 1, 1},
                     .c = {memory, 2, 1},
                     .stream = stream};
  if (LOADED(tw_execute)(handle, &call) != TW_SUCCESS) std::fputs(LOADED(tw_last_error)(), stderr);
  resources->stream->download(values.data(), {memory}, sizeof values);
  std::printf("%g\n", values[2]);

  const std::string_view ending = argv[3];
  if (ending == "release") delete resources;
  if (ending == "dlclose") dlclose(library);
  return 0;
}
