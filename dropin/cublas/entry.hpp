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

/// The part of `serve` that does not depend on the routine's signature, and so is compiled once.
template <class Request>
cublasStatus_t serve_or_call(const Request& request, cublasHandle_t handle, const dropin::Target& target,
                             cublasStatus_t (*real)(const void*), const void* arguments) {
  const auto modes = [&] { return modes_of(handle, target); };
  const auto place = [&](const Problem& /*problem*/) { return placement_of(handle, target); };
  return take_or_forward(target.function != nullptr ? real : nullptr, request, modes, place, arguments);
}

/// Takes `request`, or calls the real routine with the handle and `arguments`, which have the routine's own
/// types.
template <class Request, class... Args>
cublasStatus_t serve(const Request& request, cublasHandle_t handle, Args... arguments) {
  const dropin::Target& target = dropin::current_target();
  const auto real = [&] {
    return target.as<cublasStatus_t(cublasHandle_t, Args...)>()(handle, arguments...);
  };
  const auto call_real = [](const void* bound) { return (*static_cast<decltype(real)*>(bound))(); };
  return serve_or_call(request, handle, target, +call_real, &real);
}

}  // namespace tw::cublas

// NOLINTBEGIN(bugprone-macro-parentheses): they pass names and types
/// `DEFINE(routine, Int, ...)` for a routine and for its twin with 64-bit sizes.
#define TW_BOTH_WIDTHS(DEFINE, routine, ...) \
  DEFINE(routine, int, __VA_ARGS__) DEFINE(routine##_64, std::int64_t, __VA_ARGS__)
/// The same for each of the four types, whose letter goes in front of `name`.
#define TW_EACH_TYPE(DEFINE, name, ...) \
  TW_REAL_TYPES(DEFINE, name, __VA_ARGS__) TW_COMPLEX_TYPES(DEFINE, name, __VA_ARGS__)
#define TW_REAL_TYPES(DEFINE, name, ...)                    \
  TW_BOTH_WIDTHS(DEFINE, cublasS##name, float, __VA_ARGS__) \
  TW_BOTH_WIDTHS(DEFINE, cublasD##name, double, __VA_ARGS__)
#define TW_COMPLEX_TYPES(DEFINE, name, ...)                     \
  TW_BOTH_WIDTHS(DEFINE, cublasC##name, cuComplex, __VA_ARGS__) \
  TW_BOTH_WIDTHS(DEFINE, cublasZ##name, cuDoubleComplex, __VA_ARGS__)
// NOLINTEND(bugprone-macro-parentheses)
