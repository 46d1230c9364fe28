#include "device/opencl/api.hpp"

#include <algorithm>
#include <array>

namespace tw::opencl {
namespace {

struct KnownStatus {
  cl_int code;
  std::string_view name;
  tw_status status;
};

#define TW_KNOWN(code, status) \
  KnownStatus { code, #code, status }
constexpr std::array kKnownStatuses = {
    TW_KNOWN(CL_MEM_OBJECT_ALLOCATION_FAILURE, TW_OUT_OF_MEMORY),
    TW_KNOWN(CL_OUT_OF_HOST_MEMORY, TW_OUT_OF_MEMORY),
    TW_KNOWN(CL_INVALID_BUFFER_SIZE, TW_OUT_OF_MEMORY),
    TW_KNOWN(CL_INVALID_CONTEXT, TW_INVALID_ARGUMENT),
    TW_KNOWN(CL_INVALID_DEVICE, TW_INVALID_ARGUMENT),
    TW_KNOWN(CL_INVALID_COMMAND_QUEUE, TW_INVALID_ARGUMENT),
    TW_KNOWN(CL_INVALID_MEM_OBJECT, TW_INVALID_ARGUMENT),
    TW_KNOWN(CL_INVALID_EVENT, TW_INVALID_ARGUMENT),
    TW_KNOWN(CL_INVALID_EVENT_WAIT_LIST, TW_INVALID_ARGUMENT),
    TW_KNOWN(CL_MISALIGNED_SUB_BUFFER_OFFSET, TW_INVALID_ARGUMENT),
    TW_KNOWN(CL_DEVICE_NOT_AVAILABLE, TW_NO_DEVICE),
    TW_KNOWN(CL_COMPILER_NOT_AVAILABLE, TW_COMPILE_FAILED),
    TW_KNOWN(CL_BUILD_PROGRAM_FAILURE, TW_COMPILE_FAILED),
    TW_KNOWN(CL_INVALID_BINARY, TW_COMPILE_FAILED),
    TW_KNOWN(CL_INVALID_KERNEL_NAME, TW_COMPILE_FAILED),
    TW_KNOWN(CL_OUT_OF_RESOURCES, TW_DEVICE_ERROR),
    TW_KNOWN(CL_INVALID_VALUE, TW_DEVICE_ERROR),
    TW_KNOWN(CL_INVALID_ARG_INDEX, TW_DEVICE_ERROR),
    TW_KNOWN(CL_INVALID_ARG_SIZE, TW_DEVICE_ERROR),
    TW_KNOWN(CL_INVALID_KERNEL_ARGS, TW_DEVICE_ERROR),
    TW_KNOWN(CL_INVALID_WORK_GROUP_SIZE, TW_DEVICE_ERROR),
    TW_KNOWN(CL_INVALID_GLOBAL_WORK_SIZE, TW_DEVICE_ERROR),
    TW_KNOWN(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, TW_DEVICE_ERROR),
};
#undef TW_KNOWN

}  // namespace

void check(cl_int status, std::string_view action) {
  if (status == CL_SUCCESS) return;
  const auto* const known = std::ranges::find(kKnownStatuses, status, &KnownStatus::code);
  if (known == kKnownStatuses.end())
    fail(TW_DEVICE_ERROR, "OpenCL: {} failed with status {}", action, status);
  fail(known->status, "OpenCL: {} failed with {}", action, known->name);
}

}  // namespace tw::opencl
