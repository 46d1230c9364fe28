#pragma once

#include "problem/problem.hpp"

namespace tw {

/// Under `tilewright profile`, charges the kernels that this thread launches while it lives to one matrix
/// call. With `on_host`, the call's own time is charged instead. Otherwise it does nothing.
class ProfiledCall {
 public:
  explicit ProfiledCall(const Problem& problem, bool on_host = false);
  ~ProfiledCall();
  ProfiledCall(const ProfiledCall&) = delete;
  ProfiledCall& operator=(const ProfiledCall&) = delete;

  /// Whether the process runs under `profile`.
  static bool is_on();
};

}  // namespace tw
