#pragma once

#include <array>
#include <cfenv>
#include <csignal>

// A program that calls BLAS does not expect a compiler and a driver to come with it.
namespace tw::dropin {

/// Runs a scope in the default floating-point environment, which new threads inherit, so that a kernel's
/// padding cannot trap. Afterwards it puts back the program's, with `errno` and any signal handlers that PoCL
/// or LLVM has replaced.
class DriverGuard {
 public:
  DriverGuard();
  ~DriverGuard();
  DriverGuard(const DriverGuard&) = delete;
  DriverGuard& operator=(const DriverGuard&) = delete;

 private:
  static constexpr std::array kSignals = {SIGHUP,  SIGINT,  SIGQUIT, SIGILL,  SIGTRAP, SIGABRT,
                                          SIGBUS,  SIGFPE,  SIGUSR1, SIGSEGV, SIGUSR2, SIGPIPE,
                                          SIGTERM, SIGXCPU, SIGXFSZ, SIGSYS};
  int errno_;
  std::fenv_t environment_{};
  std::array<struct sigaction, kSignals.size()> handlers_{};
};

/// Call this before using a device. It throws in the fork of a process where any of our libraries has.
void claim_drivers();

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

}  // namespace tw::dropin
