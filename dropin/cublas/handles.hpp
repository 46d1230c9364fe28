#pragma once

#include "common/target.hpp"
#include "cublas/dispatch.hpp"

// The state of the program's cuBLAS handles. The call's target tells which cuBLAS a handle belongs to.
namespace tw::cublas {

/// Calls a function that the library may lack.
template <class Status, class... Parameters, class... Args>
Status call(Status (*function)(Parameters...), Args... arguments) {
  return function != nullptr ? function(arguments...) : Library<Status>::kAbsent;
}

/// Forwards the call that this thread has just entered.
template <class Status = cublasStatus_t, class... Args>
Status pass_on(Args... arguments) {
  return call(dropin::current_target().as<Status(Args...)>(), arguments...);
}

/// Nothing for a handle that cuBLAS does not accept.
std::optional<Modes> modes_of(cublasHandle_t handle, const dropin::Target& target);
Placement placement_of(cublasHandle_t handle, const dropin::Target& target);

}  // namespace tw::cublas
