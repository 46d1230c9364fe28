#pragma once

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <memory>

// What keeps our work in the program's threads from showing.
namespace tw::dropin {

/// Whether this thread computes as a device does: it rounds to nearest, keeps subnormals and has no traps on.
bool has_default_arithmetic();

/// Threads made in its scope never receive the signals that are sent to the program.
class BlockedSignals {
 public:
  BlockedSignals();
  ~BlockedSignals();
  BlockedSignals(const BlockedSignals&) = delete;
  BlockedSignals& operator=(const BlockedSignals&) = delete;

 private:
  sigset_t before_{};
};

/// This process's one State. A fork makes a new one, since it has neither its parent's threads, which may
/// hold locks, nor its shared memory. None is ever destroyed: a program may multiply while it exits.
template <class State>
State& of_this_process() {
  struct Owned {
    pid_t owner = getpid();
    State state;
  };
  static constinit std::atomic<Owned*> current = nullptr;
  Owned* found = current;
  if (found != nullptr && found->owner == getpid()) return found->state;
  auto made = std::make_unique<Owned>();
  return current.compare_exchange_strong(found, made.get()) ? made.release()->state : found->state;
}

}  // namespace tw::dropin
