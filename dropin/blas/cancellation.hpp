#pragma once

#include <pthread.h>

namespace tw::dropin {

/// A thread may let itself be cancelled at any instruction, but C++ can unwind only from a call. So from
/// construction to `end`, that waits while our own code runs. A destructor would bring the same danger back.
class DeferredCancellation {
 public:
  DeferredCancellation() { pthread_setcanceltype(PTHREAD_CANCEL_DEFERRED, &programs_type_); }

  void end() const {
    if (programs_type_ != PTHREAD_CANCEL_DEFERRED) pthread_setcanceltype(programs_type_, nullptr);
  }

  /// Calls the host's library as the program would have.
  template <class... Args>
  void call(void* function, Args... args) const {
    if (programs_type_ == PTHREAD_CANCEL_DEFERRED)
      return reinterpret_cast<void (*)(Args...)>(function)(args...);
    call_exposed(programs_type_, function, args...);
  }

 private:
  template <class... Args>
  [[gnu::noinline, gnu::no_sanitize_thread, gnu::no_sanitize_address]] static void call_exposed(
      int type, void* function, Args... args) {
    pthread_setcanceltype(type, nullptr);
    reinterpret_cast<void (*)(Args...)>(function)(args...);
    pthread_setcanceltype(PTHREAD_CANCEL_DEFERRED, nullptr);
  }

  int programs_type_ = PTHREAD_CANCEL_DEFERRED;
};

}  // namespace tw::dropin
