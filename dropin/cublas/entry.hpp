#pragma once

#include "common/dropin.hpp"
#include "cublas/handles.hpp"

namespace tw::cublas {

template <class Element>
inline constexpr cudaDataType kTypeOf = CUDA_R_32F;
template <>
inline constexpr cudaDataType kTypeOf<double> = CUDA_R_64F;
template <>
inline constexpr cudaDataType kTypeOf<cuComplex> = CUDA_C_32F;
template <>
inline constexpr cudaDataType kTypeOf<cuDoubleComplex> = CUDA_C_64F;

/// Takes `request`, or calls the real routine with the handle and `arguments`, which have the routine's own
/// types.
template <class Request, class... Args>
cublasStatus_t serve(const Request& request, cublasHandle_t handle, Args... arguments) {
  const dropin::Target& target = dropin::current_target();
  const auto modes = [&] { return modes_of(handle, target); };
  const auto place = [&](const Problem& /*problem*/) { return placement_of(handle, target); };
  return take_or_forward(target.as<cublasStatus_t(cublasHandle_t, Args...)>(), request, modes, place, handle,
                         arguments...);
}

}  // namespace tw::cublas
