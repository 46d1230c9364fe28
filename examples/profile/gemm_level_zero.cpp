// gemm_level_zero GEMM.SPV: copies through an immediate command list, and runs a regular one several times.
#include <level_zero/ze_api.h>

#include <fstream>
#include <iterator>

#include "matrices.hpp"

ze_kernel_handle_t load_kernel(ze_context_handle_t context, ze_device_handle_t device, const char* path) {
  std::ifstream file(path, std::ios::binary);
  const std::vector<std::uint8_t> code(std::istreambuf_iterator<char>(file), {});
  const ze_module_desc_t source = {ZE_STRUCTURE_TYPE_MODULE_DESC, nullptr, ZE_MODULE_FORMAT_IL_SPIRV,
                                   code.size(), code.data()};
  ze_module_handle_t module = nullptr;
  CHECK(zeModuleCreate(context, device, &source, &module, nullptr));
  const ze_kernel_desc_t name = {ZE_STRUCTURE_TYPE_KERNEL_DESC, nullptr, 0, "gemm"};
  ze_kernel_handle_t kernel = nullptr;
  CHECK(zeKernelCreate(module, &name, &kernel));
  return kernel;
}

ze_event_handle_t new_event(ze_context_handle_t context) {
  const ze_event_pool_desc_t one = {ZE_STRUCTURE_TYPE_EVENT_POOL_DESC, nullptr,
                                    ZE_EVENT_POOL_FLAG_HOST_VISIBLE, 1};
  const ze_event_desc_t first = {ZE_STRUCTURE_TYPE_EVENT_DESC, nullptr, 0, ZE_EVENT_SCOPE_FLAG_HOST};
  ze_event_pool_handle_t pool = nullptr;
  ze_event_handle_t event = nullptr;
  CHECK(zeEventPoolCreate(context, &one, 0, nullptr, &pool));
  CHECK(zeEventCreate(pool, &first, &event));
  return event;
}

int main(int argc, char** argv) {
  CHECK(argc != 2);
  CHECK(zeInit(0));
  std::uint32_t count = 1;
  ze_driver_handle_t driver = nullptr;
  ze_device_handle_t device = nullptr;
  ze_context_handle_t context = nullptr;
  const ze_context_desc_t plain_context = {ZE_STRUCTURE_TYPE_CONTEXT_DESC};
  CHECK(zeDriverGet(&count, &driver));
  CHECK(zeDeviceGet(driver, &count, &device));
  CHECK(zeContextCreate(driver, &plain_context, &context));

  ze_kernel_handle_t kernel = load_kernel(context, device, argv[1]);
  void* matrices[3] = {};
  const ze_device_mem_alloc_desc_t plain_memory = {ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC};
  for (int i = 0; i < 3; ++i) {
    CHECK(zeMemAllocDevice(context, &plain_memory, kBytes, 64, device, &matrices[i]));
    CHECK(zeKernelSetArgumentValue(kernel, i, sizeof(void*), &matrices[i]));
  }
  CHECK(zeKernelSetArgumentValue(kernel, 3, sizeof kSize, &kSize));
  CHECK(zeKernelSetGroupSize(kernel, kSize, 1, 1));

  const ze_command_queue_desc_t plain_queue = {ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC};
  ze_command_list_handle_t immediate = nullptr;
  CHECK(zeCommandListCreateImmediate(context, device, &plain_queue, &immediate));
  ze_event_handle_t copied = new_event(context);
  const auto copy = [&](void* to, const void* from) {
    CHECK(zeCommandListAppendMemoryCopy(immediate, to, from, kBytes, copied, 0, nullptr));
    CHECK(zeEventHostSynchronize(copied, UINT64_MAX));
    CHECK(zeEventHostReset(copied));
  };
  Matrices host;
  copy(matrices[0], host.a.data());
  copy(matrices[1], host.b.data());

  const ze_command_list_desc_t plain_list = {ZE_STRUCTURE_TYPE_COMMAND_LIST_DESC};
  const ze_group_count_t groups = {1, kSize, 1};
  ze_command_queue_handle_t queue = nullptr;
  ze_command_list_handle_t list = nullptr;
  CHECK(zeCommandQueueCreate(context, device, &plain_queue, &queue));
  CHECK(zeCommandListCreate(context, device, &plain_list, &list));
  CHECK(zeCommandListAppendLaunchKernel(list, kernel, &groups, nullptr, 0, nullptr));
  CHECK(zeCommandListClose(list));
  for (int i = 0; i < kRepeats; ++i) {
    CHECK(zeCommandQueueExecuteCommandLists(queue, 1, &list, nullptr));
    CHECK(zeCommandQueueSynchronize(queue, UINT64_MAX));
  }

  copy(host.c.data(), matrices[2]);
  CHECK(zeCommandListDestroy(list));
  CHECK(zeCommandListDestroy(immediate));
  return host.check();
}
