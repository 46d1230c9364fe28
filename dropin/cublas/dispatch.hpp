#pragma once

#include <functional>

#include "cublas/core/router.hpp"
#include "cublas/core/translation.hpp"
#include "runtime/profiled_call.hpp"

// The way of one call: translated, offered to the tuner, routed, and then taken or forwarded.
namespace tw::cublas {

/// Where a call runs, which is looked up only once it is about to be taken.
struct Placement {
  void* stream = nullptr;
  Workspace workspace;
  Refusal refusal;
};
using Place = std::function<Placement(const Problem&)>;

/// The call's status, or nothing where it is left to cuBLAS, and nothing has been written.
std::optional<cublasStatus_t> try_to_take(const std::optional<Translation>& translation,
                                          const Place& place) noexcept;

/// Whether this thread is inside the real library. cuBLAS calls cublasLtMatmul, which must pass straight on.
inline thread_local bool is_forwarding = false;

/// `read` returns the call's translation, if it has one.
template <class Function, class Read, class Locate, class... Args>
cublasStatus_t take_or_forward(Function* real, const Read& read, const Locate& place, Args... arguments) {
  if (real == nullptr) return CUBLAS_STATUS_NOT_INITIALIZED;
  if (is_forwarding) return real(arguments...);
  const std::optional<Translation> translation = read();
  if (const std::optional<cublasStatus_t> status = try_to_take(translation, std::cref(place))) return *status;
  std::optional<ProfiledCall> profiled;
  if (translation) profiled.emplace(translation->call.problem);
  is_forwarding = true;
  const cublasStatus_t status = real(arguments...);
  is_forwarding = false;
  return status;
}

}  // namespace tw::cublas
