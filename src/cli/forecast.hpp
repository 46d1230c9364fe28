#pragma once

#include "cli/recording.hpp"
#include "cli/tune_host.hpp"

// The verdict of `tune -- PROGRAM`: what `run` should do for the program's time, or why it can do nothing.
namespace tw::cli {

/// One of the program's problems. Times are of one call.
struct Prospect {
  enum class Outcome : std::uint8_t { taken, no_faster, other_routine, too_few_calls, unmeasured, failed };

  Problem problem;
  std::string library;
  Index calls = 0;
  std::optional<double> before_us;  ///< The program's own library; for the Python package, an untuned kernel.
  std::optional<double> after_us;   ///< Ours, with any copies and `start_share_us`.
  double start_share_us = 0;        ///< Its share of what a process pays once, such as starting the helper.
  Outcome outcome = Outcome::unmeasured;
  std::string store_device;  ///< The WinnerRecord::device of the win that `run` goes by, if it goes by one.
  bool is_on_host = false;
  Index calls_on_triangles = 0;  ///< Where there are any, the times are means over all calls.

  double spent_us() const { return before_us.value_or(0) * static_cast<double>(calls); }
  double saved_us() const;
};

/// Whether it is a tile of a call on host memory, or a step of one of PyTorch's. Those are judged whole.
bool is_piece_of_call(const Shape& shape);

/// Those that save the most come first, then those that take the most time.
std::vector<Prospect> prospects_of(const std::vector<TuneResult>& results,
                                   const std::vector<HostResult>& host_results, const Sightings& sightings,
                                   const std::vector<WinnerRecord>& as_called);

struct Forecast {
  RecordedRun run;
  std::vector<Prospect> prospects;
  double start_us = 0;  ///< What `run` takes before the program starts.

  /// In the calls that were measured. They may add up to more than the program's time, if they overlap.
  double spent_us() const;
  /// By the calls, scaled down where they overlap.
  double gain_us() const;
  /// The same less `start_us`, unless the program was cut short: its real length is then unknown.
  double saved_us() const;
  /// Nothing where there is something to gain.
  std::optional<std::string> why_no_gain() const;
};

/// The ten problems that matter most, the verdict, and what it rests on.
std::string forecast_text(const Forecast& forecast);
nlohmann::ordered_json forecast_json(const Forecast& forecast);

}  // namespace tw::cli
