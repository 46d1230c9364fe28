#pragma once

#include <map>
#include <mutex>

#include "problem/arithmetic.hpp"

namespace tw::cublas {

/// Graphs may be replayed side by side, so each one that is captured without a large enough workspace keeps
/// scratch of its own. A program may capture thousands, and this bounds what they get in all. Thread-safe.
class GraphAllowance {
 public:
  static constexpr Index kBytes = 16 * kMiB;

  /// The calls on one stream of one capture run in order, and share their scratch.
  bool grants(unsigned long long capture, void* stream, Index bytes) {
    const std::lock_guard lock(mutex_);
    const auto held = largest_.find({capture, stream});
    if (held != largest_.end() && held->second >= bytes) return true;
    if (bytes > left_) return false;
    left_ -= bytes;
    largest_[{capture, stream}] = bytes;
    return true;
  }

 private:
  std::mutex mutex_;
  Index left_ = kBytes;
  std::map<std::pair<unsigned long long, void*>, Index> largest_;
};

}  // namespace tw::cublas
