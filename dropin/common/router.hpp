#pragma once

#include <shared_mutex>
#include <unordered_map>

#include "common/wins.hpp"
#include "runtime/handle.hpp"

namespace tw::dropin {

/// Scratch memory that the program has lent to cuBLAS for work on one stream.
struct Workspace {
  void* data = nullptr;
  std::size_t bytes = 0;
};

/// What becomes of the calls of one problem.
struct Route {
  Verdict verdict = Verdict::taken;
  Prepared ours;  ///< Where they are taken. For a failure, `reason` alone is set.

  /// The plan is always the one that was tuned. It works in the workspace where that is large enough, which
  /// costs nothing, and else in the Handle's stream-ordered pool. A smaller plan could lose to cuBLAS.
  void run(Arguments arguments, void* stream, Workspace workspace) const;
};

/// Decides once for each problem, for one context. Thread-safe.
class Router {
 public:
  /// With `takes_all`, it compiles what it must, and asks for no measurement.
  Router(std::shared_ptr<Device> device, bool takes_all);

  /// Sets `compiled` if this call compiled anything.
  std::shared_ptr<const Route> route(const Problem& problem, bool& compiled);

 private:
  Route decide(const Problem& problem);

  Handle handle_;
  std::optional<Wins> wins_;  ///< Nothing where it takes all.
  std::shared_mutex mutex_;
  std::unordered_map<Problem, std::shared_ptr<const Route>, ProblemHash> routes_;
};

}  // namespace tw::dropin
