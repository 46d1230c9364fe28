#pragma once

#include <atomic>
#include <chrono>

namespace tw {

/// Seconds on a clock that only goes forward.
inline double clock_seconds() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

/// The time that a run may take. Searching ends with the budget; a little grace after it lets the best
/// candidates so far be checked and kept. An interruption ends both at once.
class Budget {
 public:
  Budget(double start_s, double seconds, const std::atomic<bool>& interrupted)
      : end_s_(start_s + seconds),
        grace_s_(kLeastGraceSeconds + kGraceShare * seconds),
        interrupted_(interrupted) {}

  double seconds_left() const { return end_s_ - clock_seconds(); }
  bool is_interrupted() const { return interrupted_; }
  bool is_spent(double reserve_s = 0) const { return interrupted_ || seconds_left() <= reserve_s; }
  bool is_half_through_grace() const { return is_spent(-grace_s_ / 2); }
  bool is_past_grace() const { return is_spent(-grace_s_); }

 private:
  static constexpr double kLeastGraceSeconds = 3;
  static constexpr double kGraceShare = 0.05;

  double end_s_;
  double grace_s_;
  const std::atomic<bool>& interrupted_;
};

}  // namespace tw
