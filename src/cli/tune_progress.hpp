#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>

#include "tune/tuner.hpp"

namespace tw::cli {

/// Tells on standard error how tuning goes: a line for each result, and on a terminal a bar below them.
class TuneProgress final : public TunerObserver {
 public:
  explicit TuneProgress(bool verbose);

  /// Shows the tuner's progress until the result is destroyed.
  [[nodiscard]] std::jthread follow(const Tuner& tuner);

  void measured(const Problem& problem, const Measurement& measurement) override;
  void won(const Problem& problem, const WinnerRecord& winner) override;
  void refused(const Problem& problem, const std::string& cause) override;
  void renewing(Index stale_winners) override;

 private:
  void print(const std::string& line);
  void draw_bar() const;

  const bool verbose_;
  const bool on_terminal_;
  std::mutex mutex_;
  std::optional<TunerProgress> progress_;  ///< While following.
};

/// While it lives, Ctrl-C and SIGTERM set `flag` in place of ending the program; a second one does end it.
/// Make it once the devices are found, because PoCL installs handlers of its own.
class Interruption {
 public:
  Interruption();
  ~Interruption();
  Interruption(const Interruption&) = delete;
  Interruption& operator=(const Interruption&) = delete;

  static const std::atomic<bool>& flag();
  /// Ends the program by the signal that came, if one did, as a shell expects.
  static void pass_on();
};

/// `1.23`, `45.6` or `7890`; `-` for nothing.
std::string format_time(std::optional<double> us);

}  // namespace tw::cli
