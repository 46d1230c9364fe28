#pragma once

#include "problem/operation.hpp"

namespace tw {

constexpr Index kDefaultScratchLimit = 256 * kMiB;

/// How much scratch a call may take. A cap that the user has set binds every call. The default one leaves
/// room for the workspace of an operation that cannot work in place.
class ScratchCap {
 public:
  ScratchCap() = default;
  ScratchCap(Index bytes) : bytes_(bytes), is_default_(false) {}  // NOLINT(google-explicit-constructor)

  /// TILEWRIGHT_SCRATCH_MB, else the default.
  static ScratchCap from_environment();

  Index of(const Problem& problem) const {
    const auto workspace = operation_of(problem.op).workspace;
    // In coarse steps, since the selector remembers its estimates for each limit.
    return is_default_ && workspace != nullptr ? bytes_ + round_up(workspace(problem), 64 * kMiB) : bytes_;
  }

 private:
  Index bytes_ = kDefaultScratchLimit;
  bool is_default_ = true;
};

}  // namespace tw
