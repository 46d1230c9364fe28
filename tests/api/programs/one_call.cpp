// one_call LIBRARY DEVICE ENDING [SIZE]: multiplies once through the library, then leaves `main` untidily.
// ENDING is `leave`, `release` (the context, but not the handle) or `dlclose`.
#include <CL/cl.h>
#include <dlfcn.h>
#include <tilewright/tilewright.h>

#include <cstdio>
#include <cstdlib>

#include "device/device.hpp"

namespace {

struct Resources {
  std::shared_ptr<tw::Device> device;
  tw::Index cells;
  std::unique_ptr<tw::Stream> stream = device->create_stream();
  tw::Buffer memory = device->allocate(3 * cells * sizeof(float));
};

// Never freed, but reachable, so that a leak checker has nothing to say.
Resources* volatile resources = nullptr;
tw_handle handle = nullptr;

}  // namespace

#define LOADED(function) reinterpret_cast<decltype(&(function))>(dlsym(library, #function))

int main(int argc, char** argv) {
  void* const library = argc >= 4 ? dlopen(argv[1], RTLD_NOW) : nullptr;
  if (library == nullptr) return 2;
  const tw::Index size = argc > 4 ? std::strtol(argv[4], nullptr, 10) : 1;
  const tw::Index cells = size * size;
  resources = new Resources{tw::open_device(argv[2]), cells};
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
  std::vector<float> values;
  for (const float value : {6, 7, 0}) values.insert(values.end(), cells, value);
  resources->stream->upload({memory}, values.data(), values.size() * sizeof(float));
  const tw_call call{.size = sizeof call,
                     .type = TW_F32,
                     .m = size,
                     .n = size,
                     .k = size,
                     .batch = 1,
                     .alpha = {1},
                     .a = {memory, 0, size},
                     .b = {memory, cells, size},
                     .c = {memory, 2 * cells, size},
                     .stream = stream};
  if (LOADED(tw_execute)(handle, &call) != TW_SUCCESS) std::fputs(LOADED(tw_last_error)(), stderr);
  resources->stream->download(values.data(), {memory}, values.size() * sizeof(float));
  std::printf("%g\n", values.back());

  const std::string_view ending = argv[3];
  if (ending == "release") delete resources;
  if (ending == "dlclose") dlclose(library);
  return 0;
}
