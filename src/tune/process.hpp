#pragma once

#include <functional>
#include <optional>
#include <stdexcept>
#include <string>

#include "system/descriptor.hpp"
#include "system/process.hpp"

namespace tw {

/// How long to wait for a worker.
struct Patience {
  double limit_s = 0;             ///< After this, the work has hung.
  std::function<bool()> give_up;  ///< Asked now and then: whether the answer is no longer wanted.
};

/// The work was given up, or the worker was stopped from outside. It says nothing about a candidate.
struct Abandoned : std::exception {};

/// The work hung, crashed or was refused.
struct Mishap : std::runtime_error {
  Mishap(std::string_view kind, const std::string& detail) : std::runtime_error(detail), outcome(kind) {}
  std::string_view outcome;  ///< From `tw::outcome`.
};

/// This program, started again as `tilewright worker`, and killed with its owner.
class WorkerProcess {
 public:
  WorkerProcess();

  /// Throws Mishap or Abandoned, after which the process is of no further use.
  std::string ask(const std::string& request, const Patience& patience);

 private:
  explicit WorkerProcess(std::array<Descriptor, 2> sockets);

  Descriptor socket_;
  Process process_;
};

/// The worker's side: answers requests, and ends the process as soon as its parent is gone.
[[noreturn]] void answer_requests(const std::function<std::string(const std::string&)>& answer);

}  // namespace tw
