#pragma once

#include "common/dropin.hpp"
#include "common/real_symbol.hpp"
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
cublasStatus_t serve(dropin::RealSymbol& real, const void* caller, const Request& request,
                     cublasHandle_t handle, Args... arguments) {
  const auto modes = [&] { return modes_of(handle, caller); };
  const auto place = [&](const Problem& /*problem*/) { return placement_of(handle, caller); };
  return take_or_forward(real.find<cublasStatus_t(cublasHandle_t, Args...)>(caller), request, modes, place,
                         handle, arguments...);
}

}  // namespace tw::cublas

/// The body of an exported routine: the request, then all of the routine's arguments.
#define TW_SERVE(...)                                     \
  static constinit tw::dropin::RealSymbol real(__func__); \
  return tw::cublas::serve(real, __builtin_return_address(0), __VA_ARGS__)
