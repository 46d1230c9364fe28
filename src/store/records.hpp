#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "problem/problem.hpp"

// The rows of a store. `device` is DeviceInfo::kind, `problem` is `to_key` and `candidate` is
// Candidate::text. They stay text, so rows from a release with more columns or families pass through
// unharmed.
namespace tw {

/// Milliseconds since 1970.
Index current_timestamp();

struct WinnerRecord {
  std::string device;
  std::string problem;
  std::string candidate;
  std::string fingerprint;
  double us = 0;
  std::optional<double> untuned_us;  ///< The cost model's choice, in the same run.
  std::optional<double> vendor_us;
  Index measured_at = 0;

  /// Nothing for one from a release with more columns.
  std::optional<Problem> parsed_problem() const;
  bool operator==(const WinnerRecord&) const = default;
};

/// What became of a candidate.
namespace outcome {
constexpr std::string_view kTimed = "timed";  ///< It ran. Only would-be winners are checked.
constexpr std::string_view kWrong = "wrong";
constexpr std::string_view kHung = "hung";
constexpr std::string_view kCrashed = "crashed";
constexpr std::string_view kFailed = "failed";  ///< The compiler or the device refused it.
inline constexpr std::array kAll = {kTimed, kWrong, kHung, kCrashed, kFailed};
}  // namespace outcome

struct Measurement {
  std::string device;
  std::string problem;
  std::string candidate;
  std::string fingerprint;
  std::string outcome;
  std::optional<double> us;
  std::string detail;  ///< What went wrong.
  Index measured_at = 0;

  bool is_timed() const { return outcome == outcome::kTimed && us.has_value(); }
  bool operator==(const Measurement&) const = default;
};

/// One run of `bench`.
struct BenchRun {
  Index id = 0;  ///< From 1, in order of arrival; never used twice in a store.
  Index finished_at = 0;
  std::string machine;
  std::string version;
  std::string device;  ///< DeviceInfo::kind
  std::string title;   ///< What was run, for people.
  std::string report;  ///< Its JSON.

  bool operator==(const BenchRun&) const = default;
};

/// The user's data in a store: all but the binaries.
struct Records {
  std::vector<WinnerRecord> winners;
  std::vector<Measurement> measurements;
  std::vector<BenchRun> runs;

  bool operator==(const Records&) const = default;
};

}  // namespace tw
