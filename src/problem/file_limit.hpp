#pragma once

#include <cerrno>
#include <csignal>

namespace tw {

/// In its scope, a write past `ulimit -f` only fails. The signal that comes with it would end the program
/// that we run in.
class NoFileLimitSignal {
 public:
  NoFileLimitSignal() {
    sigemptyset(&signal_);
    sigaddset(&signal_, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &signal_, &before_);
  }
  ~NoFileLimitSignal() {
    if (sigismember(&before_, SIGXFSZ) == 1) return;
    const int cause = errno;
    const timespec no_wait{};
    sigtimedwait(&signal_, nullptr, &no_wait);
    pthread_sigmask(SIG_SETMASK, &before_, nullptr);
    errno = cause;
  }
  NoFileLimitSignal(const NoFileLimitSignal&) = delete;
  NoFileLimitSignal& operator=(const NoFileLimitSignal&) = delete;

 private:
  sigset_t signal_{};
  sigset_t before_{};
};

}  // namespace tw
