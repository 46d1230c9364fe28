#pragma once

#include "common/target.hpp"
#include "cublas/dispatch.hpp"

// The state of the program's cuBLAS handles. The call's target tells which cuBLAS a handle belongs to.
namespace tw::cublas {

/// Calls a function that the library may lack.
template <class Function, class... Args>
cublasStatus_t call(Function* function, Args... arguments) {
  return function != nullptr ? function(arguments...) : CUBLAS_STATUS_NOT_INITIALIZED;
}

/// Forwards the call that this thread has just entered.
template <class... Args>
cublasStatus_t pass_on(Args... arguments) {
  return call(dropin::current_target().as<cublasStatus_t(Args...)>(), arguments...);
}

/// Nothing for a handle that cuBLAS does not accept.
std::optional<Modes> modes_of(cublasHandle_t handle, const dropin::Target& target);
Placement placement_of(cublasHandle_t handle, const dropin::Target& target);

}  // namespace tw::cublas
