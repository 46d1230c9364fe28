#pragma once

#include <CL/cl.h>

#include <memory>
#include <string>
#include <string_view>
#include <type_traits>

#include "problem/error.hpp"

// OpenCL's C API with owners for its objects and exceptions for its errors.
namespace tw::opencl {

/// Throws the Error that an OpenCL status stands for, unless it is success.
void check(cl_int status, std::string_view action);

struct Release {
  void operator()(cl_context context) const { clReleaseContext(context); }
  void operator()(cl_device_id device) const { clReleaseDevice(device); }
  void operator()(cl_command_queue queue) const { clReleaseCommandQueue(queue); }
  void operator()(cl_program program) const { clReleaseProgram(program); }
  void operator()(cl_kernel kernel) const { clReleaseKernel(kernel); }
  void operator()(cl_mem memory) const { clReleaseMemObject(memory); }
  void operator()(cl_event event) const { clReleaseEvent(event); }
};

/// One reference. The driver keeps an object for as long as enqueued work needs it.
template <class Object>
using Owned = std::unique_ptr<std::remove_pointer_t<Object>, Release>;

/// Calls one of the `clCreate` functions, whose last parameter receives the status.
template <class Function, class... Args>
auto create(std::string_view action, Function function, Args... args) {
  cl_int status = CL_SUCCESS;
  Owned<std::invoke_result_t<Function, Args..., cl_int*>> object(function(args..., &status));
  check(status, action);
  return object;
}

/// Calls one of the `clGet...Info` functions. `Result` is a plain value, a string or a vector.
template <class Result, class Function, class... Args>
Result query(Function function, Args... args) {
  constexpr std::string_view kAction = "a query";
  Result result{};
  if constexpr (std::is_class_v<Result>) {
    std::size_t bytes = 0;
    check(function(args..., 0, nullptr, &bytes), kAction);
    result.resize(bytes / sizeof(typename Result::value_type));  // NOLINT(bugprone-sizeof-expression)
    if (bytes > 0) check(function(args..., bytes, result.data(), nullptr), kAction);
    if constexpr (std::is_same_v<Result, std::string>) result.erase(result.find_last_not_of('\0') + 1);
  } else {
    // NOLINTNEXTLINE(bugprone-sizeof-expression)
    check(function(args..., sizeof(Result), &result, nullptr), kAction);
  }
  return result;
}

/// A device and a context that holds it.
struct Context {
  cl_context context = nullptr;
  cl_device_id device = nullptr;
};

}  // namespace tw::opencl
