#pragma once

#include "common/target.hpp"
#include "cublas/dispatch.hpp"

// The state of the program's cuBLAS handles. The call's target tells which cuBLAS a handle belongs to.
namespace tw::cublas {

/// Nothing for a handle that cuBLAS does not accept.
std::optional<Modes> modes_of(cublasHandle_t handle, const dropin::Target& target);
Placement placement_of(cublasHandle_t handle, const dropin::Target& target);

}  // namespace tw::cublas
