#pragma once

#include "blas/core/offloader.hpp"
#include "common/tally.hpp"

// Who computes a call on host memory. Nothing here depends on the routine, so LAPACK's can use it as BLAS's
// do.
namespace tw::dropin {

/// Why the host's library computes a call.
struct Refusal {
  Verdict verdict;
  std::string detail;
};

/// Computes a call with an Offloader and at most so many threads, or throws an Error.
using Offload = std::function<void(Offloader& offloader, int threads)>;

/// Calls `offload` if the call is ours: under TILEWRIGHT_FORWARD=never, where there is no `function` to
/// forward it to, or where the store holds a win over that function's library. The refusal says why it was
/// not called, or what it threw. For `driver`, see `kind_with_driver`.
std::optional<Refusal> route_host_call(const Problem& problem, const void* function, const Offload& offload,
                                       std::string_view driver = {});

/// The refusal for what an Offloader has thrown. It warns once of a bad setting, and of a lost device.
Refusal refusal_after(const std::exception& error);

}  // namespace tw::dropin
