#include "blas/core/guards.hpp"

#include <fpu_control.h>
#include <pthread.h>

namespace tw::dropin {

bool has_default_arithmetic() {
#ifdef __x86_64__
  // <cfenv> asks the x87 unit, but BLAS computes with SSE, whose modes a program can set apart.
  constexpr unsigned kExceptionFlags = 0x3f;
  constexpr unsigned kDefaultModes = 0x1f80;
  return (__builtin_ia32_stmxcsr() & ~kExceptionFlags) == kDefaultModes;
#else
  fpu_control_t modes = 0;
  _FPU_GETCW(modes);
  return modes == _FPU_DEFAULT;
#endif
}

BlockedSignals::BlockedSignals() {
  sigset_t blocked;
  sigfillset(&blocked);
  for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL}) sigdelset(&blocked, fault);
  pthread_sigmask(SIG_BLOCK, &blocked, &before_);
}

BlockedSignals::~BlockedSignals() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

}  // namespace tw::dropin
