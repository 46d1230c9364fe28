#pragma once

#include <cusolverDn.h>

#include "cublas/entry.hpp"

// How cuSOLVER's routines join the dispatch. The call's target tells which cuSOLVER a handle belongs to.
namespace tw::cublas {

template <>
struct Library<cusolverStatus_t> {
  static constexpr dropin::Api kApi = dropin::Api::cusolver;
  static constexpr cusolverStatus_t kAbsent = CUSOLVER_STATUS_NOT_INITIALIZED;
  static constexpr cusolverStatus_t kFailed = CUSOLVER_STATUS_EXECUTION_FAILED;
};

/// Nothing for a handle that cuSOLVER does not accept.
std::optional<SolverModes> modes_of(cusolverDnHandle_t handle, const dropin::Target& target);
/// Adds the handle's stream to what the routine's own arguments allow.
Placement placement_of(cusolverDnHandle_t handle, const dropin::Target& target, Placement allowed);
/// Whether the program has asked for another algorithm than the default.
bool has_chosen_algorithm(cusolverDnParams_t params, cusolverDnFunction_t function);

/// For a routine that is given no workspace.
inline Placement no_workspace(const dropin::Target& /*target*/) { return {}; }

/// As `serve`. `lend` returns a Placement with the call's workspace, or with a refusal.
template <class Lend, class... Args>
cusolverStatus_t serve_solver(const Lapack& request, const Lend& lend, cusolverDnHandle_t handle,
                              Args... arguments) {
  const dropin::Target& target = dropin::current_target();
  const auto modes = [&] { return modes_of(handle, target); };
  const auto place = [&](const Problem& /*problem*/) { return placement_of(handle, target, lend(target)); };
  return take_or_forward(target.as<cusolverStatus_t(cusolverDnHandle_t, Args...)>(), request, modes, place,
                         handle, arguments...);
}

/// A call may use as much of its workspace as the routine's `_bufferSize` asks for. Whether a smaller one is
/// an error is for cuSOLVER to say.
inline Placement workspace_of(cusolverStatus_t query, std::size_t needed_bytes, Workspace given) {
  if (query != CUSOLVER_STATUS_SUCCESS || needed_bytes > (given.data != nullptr ? given.bytes : 0))
    return {.refusal = "less workspace than cuSOLVER asks for"};
  return {.workspace = {given.data, needed_bytes}};
}

}  // namespace tw::cublas
