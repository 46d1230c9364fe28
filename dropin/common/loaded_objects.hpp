#pragma once

#include <link.h>
#include <pthread.h>

namespace tw::dropin {

/// `dl_iterate_phdr`, for a walk that is repeated in every call. It holds a lock of the linker's that `fork`
/// does not reset, so a child that was made meanwhile would hang at its next walk or `dlopen`. Here a fork
/// waits for the walk to end. `visit` may not start another.
inline void visit_loaded_objects(int (*visit)(dl_phdr_info*, std::size_t, void*), void* state) {
  static constexpr pthread_rwlock_t kUnlocked = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
  static constinit pthread_rwlock_t lock = kUnlocked;
  static constinit pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, [] {
    pthread_atfork([] { pthread_rwlock_wrlock(&lock); }, [] { pthread_rwlock_unlock(&lock); },
                   [] { lock = kUnlocked; });
  });
  const bool is_locked = pthread_rwlock_rdlock(&lock) == 0;  // else this is the thread that forks
  dl_iterate_phdr(visit, state);
  if (is_locked) pthread_rwlock_unlock(&lock);
}

}  // namespace tw::dropin
