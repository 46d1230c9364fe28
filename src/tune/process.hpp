#pragma once

#include <sys/types.h>

#include <functional>
#include <optional>
#include <stdexcept>
#include <string>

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
  ~WorkerProcess();
  WorkerProcess(const WorkerProcess&) = delete;
  WorkerProcess& operator=(const WorkerProcess&) = delete;

  /// Throws Mishap or Abandoned, after which the process is of no further use.
  std::string ask(const std::string& request, const Patience& patience);

 private:
  /// Returns the wait status.
  int kill_and_reap();

  pid_t pid_ = 0;
  int socket_ = -1;
};

/// The worker's side: answers requests, and ends the process as soon as its parent is gone.
[[noreturn]] void answer_requests(const std::function<std::string(const std::string&)>& answer);

}  // namespace tw
