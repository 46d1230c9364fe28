#pragma once

#include "cublas/dispatch.hpp"

// The state of the program's cuBLAS handles. `caller` is the call's return address, which tells whose cuBLAS
// the handle belongs to.
namespace tw::cublas {

/// Nothing for a handle that cuBLAS does not accept.
std::optional<Modes> modes_of(cublasHandle_t handle, const void* caller);
Placement placement_of(cublasHandle_t handle, const void* caller);

}  // namespace tw::cublas
