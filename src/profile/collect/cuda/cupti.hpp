#pragma once

#include <cupti_activity.h>
#include <cupti_callbacks.h>

#include "device/shared_library.hpp"

namespace tw::profile::cuda {

/// The CUPTI of the major version that we were built with: the program's own if it has loaded one.
/// Both throw an Error where the library is missing.
const SharedLibrary& cupti_library();
const SharedLibrary& driver_library();

/// Throws an Error that names the function and the cause.
void check(CUptiResult result, const char* function);

/// `(name=value, ...) = result`, for `--calls`.
std::string describe_cuda_call(const char* callback_name, const CUpti_CallbackData& call);

}  // namespace tw::profile::cuda

/// Calls a CUPTI function and checks its result. It looks the function up each time: not for hot paths.
#define TW_CUPTI(function, ...) \
  check(cupti_library().get<decltype(::function)>(#function)(__VA_ARGS__), #function)
