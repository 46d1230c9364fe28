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
/// Whether the program has asked for another algorithm than the default, for a `cusolverDnFunction_t`.
bool has_chosen_algorithm(cusolverDnParams_t params, int function);

/// For a routine that is given no workspace.
inline Placement no_workspace(const dropin::Target& /*target*/) { return {}; }

/// Returns a Placement with the call's workspace, or with a refusal.
using Lend = std::function<Placement(const dropin::Target&)>;
/// Calls the real routine.
using RealCall = std::function<cusolverStatus_t()>;

/// The part of `serve_solver` that does not depend on the routine's signature, and so is compiled once.
template <class Request>
cusolverStatus_t solve_or_call(const Request& request, const Lend& lend, cusolverDnHandle_t handle,
                               const dropin::Target& target, const RealCall& real) {
  const auto modes = [&] { return modes_of(handle, target); };
  const auto place = [&](const Problem& /*problem*/) { return placement_of(handle, target, lend(target)); };
  const auto call_real = +[](const RealCall* bound) { return (*bound)(); };
  return take_or_forward(target.function != nullptr ? call_real : nullptr, request, modes, place, &real);
}

/// As `serve`.
template <class Request, class Lender, class... Args>
cusolverStatus_t serve_solver(const Request& request, const Lender& lend, cusolverDnHandle_t handle,
                              Args... arguments) {
  const dropin::Target& target = dropin::current_target();
  const auto real = [&] {
    return target.as<cusolverStatus_t(cusolverDnHandle_t, Args...)>()(handle, arguments...);
  };
  return solve_or_call(request, std::cref(lend), handle, target, std::cref(real));
}

/// A call may use as much of its workspace as the routine's `_bufferSize` asks for. Whether a smaller one is
/// an error is for cuSOLVER to say.
inline Placement workspace_of(cusolverStatus_t query, std::size_t needed_bytes, Workspace given) {
  if (query != CUSOLVER_STATUS_SUCCESS || needed_bytes > (given.data != nullptr ? given.bytes : 0))
    return {.refusal = "less workspace than cuSOLVER asks for"};
  return {.workspace = {given.data, needed_bytes}};
}

/// For a typed routine, whose sizes count elements. `ask` calls its `_bufferSize`.
template <class Element, class Ask>
Placement workspace_of(Element* work, int lwork, const Ask& ask) {
  int needed = 0;
  const cusolverStatus_t query = ask(&needed);
  return workspace_of(query, sizeof(Element) * needed, {work, sizeof(Element) * std::max(lwork, 0)});
}

/// For an X routine. `ask` is its `_bufferSize`, with all but the two sizes bound.
template <class Ask>
Placement workspaces_of(const Ask& ask, Workspace on_device, Workspace on_host) {
  std::size_t device_bytes = 0;
  std::size_t host_bytes = 0;
  const cusolverStatus_t query = ask(&device_bytes, &host_bytes);
  const Placement host = workspace_of(query, host_bytes, on_host);
  return host.refusal.empty() ? workspace_of(query, device_bytes, on_device) : host;
}

}  // namespace tw::cublas

// NOLINTBEGIN(bugprone-macro-parentheses): they pass names
/// The Lend of a typed routine that has `handle`, `work` and `lwork`. The rest are the arguments of its
/// `_bufferSize` after the handle, among which `needed` is where the answer goes.
#define TW_LEND_WORK(routine, ...)                                                \
  [&](const dropin::Target& target) {                                             \
    return workspace_of(work, lwork, [&](int* needed) {                           \
      return call(TW_SIBLING(target, routine##_bufferSize), handle, __VA_ARGS__); \
    });                                                                           \
  }
// NOLINTEND(bugprone-macro-parentheses)
