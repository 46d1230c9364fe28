#include "blas/core/guards.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstring>

#include "problem/error.hpp"

// Exported, so that the Python package shares it with a preloaded drop-in.
extern "C" {
__attribute__((visibility("default"))) std::atomic<pid_t> tilewright_driver_owner = 0;
}

namespace tw::dropin {
namespace {

/// Any other new handler is the work of another of the program's threads.
bool belongs_to_driver(void (*handler)(int)) {
  Dl_info owner{};
  return dladdr(reinterpret_cast<void*>(handler), &owner) != 0 &&
         (std::strstr(owner.dli_fname, "libpocl") != nullptr ||
          std::strstr(owner.dli_fname, "libLLVM") != nullptr);
}

}  // namespace

void claim_drivers() {
  if (pid_t owner = 0; !tilewright_driver_owner.compare_exchange_strong(owner, getpid()) && owner != getpid())
    fail(TW_NO_DEVICE, "no device survives a fork; start the process with multiprocessing's 'spawn'");
}

DriverGuard::DriverGuard() : errno_(errno) {
  std::fegetenv(&environment_);
  std::fesetenv(FE_DFL_ENV);
  for (std::size_t i = 0; i < kSignals.size(); ++i) sigaction(kSignals[i], nullptr, &handlers_[i]);
}

DriverGuard::~DriverGuard() {
  for (std::size_t i = 0; i < kSignals.size(); ++i) {
    struct sigaction now {};
    sigaction(kSignals[i], nullptr, &now);
    if (now.sa_handler != handlers_[i].sa_handler && belongs_to_driver(now.sa_handler))
      sigaction(kSignals[i], &handlers_[i], nullptr);
  }
  std::fesetenv(&environment_);
  errno = errno_;
}

BlockedSignals::BlockedSignals() {
  sigset_t blocked;
  sigfillset(&blocked);
  for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL}) sigdelset(&blocked, fault);
  pthread_sigmask(SIG_BLOCK, &blocked, &before_);
}

BlockedSignals::~BlockedSignals() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

}  // namespace tw::dropin
