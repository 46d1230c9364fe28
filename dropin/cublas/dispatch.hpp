#pragma once

#include <functional>

#include "common/dropin.hpp"
#include "common/router.hpp"
#include "cublas/core/forwarded_calls.hpp"
#include "runtime/profiled_call.hpp"

// The way of one call: forwarded as before, or else translated, offered to the tuner, routed, and then taken
// or forwarded.
namespace tw::cublas {

/// Scratch memory that the program has lent to cuBLAS for work on one stream.
struct Workspace {
  void* data = nullptr;
  std::size_t bytes = 0;
};

/// Where a call runs, which is looked up only once it is about to be taken.
struct Placement {
  void* stream = nullptr;
  Workspace workspace;
  Refusal refusal;
};
using Place = std::function<Placement(const Problem&)>;

/// Counts a call that has been forwarded before and returns its problem; null for any other.
const Problem* forward_again(const Sketch& sketch);
/// The call's status, or nothing where it is left to cuBLAS, and nothing has been written.
std::optional<cublasStatus_t> try_to_take(const Sketch& sketch, const Translation& translation,
                                          const Place& place) noexcept;

/// Whether this thread is inside the real library. cuBLAS calls cublasLtMatmul, which must pass straight on.
inline thread_local bool is_forwarding = false;

/// `problem` is null for a call that we do not understand.
template <class Function, class... Args>
cublasStatus_t forward(const Problem* problem, Function* real, Args... arguments) {
  std::optional<ProfiledCall> profiled;
  if (problem != nullptr) {
    profiled.emplace(*problem);
  } else {
    dropin::count_call(dropin::Api::cublas, dropin::Verdict::unsupported);
  }
  is_forwarding = true;
  const cublasStatus_t status = real(arguments...);
  is_forwarding = false;
  return status;
}

/// `reading` returns what `sketch_of` and `translate` need beside the request, or nothing if it is
/// unreadable.
template <class Function, class Request, class Reading, class Locate, class... Args>
cublasStatus_t take_or_forward(Function* real, const Request& request, const Reading& reading,
                               const Locate& place, Args... arguments) {
  if (real == nullptr) return CUBLAS_STATUS_NOT_INITIALIZED;
  if (is_forwarding) return real(arguments...);
  const auto aid = reading();
  if (!aid) return forward(nullptr, real, arguments...);
  const Sketch sketch = sketch_of(request, *aid);
  if (const Problem* known = forward_again(sketch)) return forward(known, real, arguments...);

  const std::optional<Translation> translation = translate(request, *aid);
  if (!translation) return forward(nullptr, real, arguments...);
  const std::optional<cublasStatus_t> status = try_to_take(sketch, *translation, std::cref(place));
  return status ? *status : forward(&translation->call.problem, real, arguments...);
}

}  // namespace tw::cublas
