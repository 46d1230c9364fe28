#pragma once

#include <limits>
#include <shared_mutex>
#include <unordered_map>

#include "common/wins.hpp"
#include "runtime/handle.hpp"

namespace tw::dropin {

/// What becomes of the calls of one problem.
struct Route {
  Verdict verdict = Verdict::taken;
  std::shared_ptr<const Prepared> ours;  ///< Where they are taken.
  std::string failure;                   ///< Empty unless our attempt to prepare them has failed.
  /// What the winner was measured to save. Infinite where every call is taken.
  double gain_us = std::numeric_limits<double>::infinity();
};

/// Decides once for each problem, for calls on one of the program's own contexts. Thread-safe.
class Router {
 public:
  /// Without `wins`, it takes every call that it can, and compiles what it must.
  Router(std::shared_ptr<Device> device, std::shared_ptr<const Wins> wins);

  bool takes_all() const { return wins_ == nullptr; }
  Handle& handle() { return handle_; }
  /// Sets `compiled` if this call compiled anything.
  std::shared_ptr<const Route> route(const Problem& problem, bool& compiled);

 private:
  Route decide(const Problem& problem, bool& compiled);

  Handle handle_;
  std::shared_ptr<const Wins> wins_;
  std::shared_mutex mutex_;
  std::unordered_map<Problem, std::shared_ptr<const Route>, ProblemHash> routes_;
};

}  // namespace tw::dropin
