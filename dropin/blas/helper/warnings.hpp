#pragma once

#include <sys/types.h>

#include <mutex>
#include <optional>
#include <string>

namespace tw::dropin {

/// The helper holds none of the program's descriptors, so what the library prints here would be lost. This
/// keeps standard error in memory, from where our own lines go to the program. A driver's are dropped.
class Warnings {
 public:
  /// Redirects the process's standard error for good.
  Warnings();

  /// The oldest line that has not been taken. Thread-safe.
  std::optional<std::string> take();

 private:
  std::mutex mutex_;
  off_t read_bytes_ = 0;
  std::string unread_;
};

}  // namespace tw::dropin
