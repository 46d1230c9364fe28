#pragma once

#include "cli/forecast.hpp"

// `tune --verify`: the program runs again, in turns with and without `run`.
namespace tw::cli {

constexpr Index kDefaultTurns = 5;

/// One run of the program by itself, and one under `run`.
struct Turn {
  double plain_us = 0;
  double program_us = 0;  ///< Under `run`.
  double command_us = 0;  ///< The same with `run`'s own start.
};

struct Verification {
  enum class Finding : std::uint8_t { holds, unclear, withdrawn, not_verified };

  Finding finding = Finding::not_verified;
  std::vector<Turn> turns;
  std::string obstacle;     ///< Why it is not verified.
  bool has_failed = false;  ///< The obstacle is a run that failed.
};

/// Whether turns bear out that the calls get `promised_us` faster.
Verification::Finding finding_of(const std::vector<Turn>& turns, double promised_us);

/// Withdraws the forecast's wins from `store` if they do not hold. Each run reads standard input from
/// `input_start`, where that is a file.
Verification verify(const Forecast& forecast, Index turns, const Common& common, const std::string& store,
                    off_t input_start);

std::string verification_text(const Verification& verification);
nlohmann::ordered_json verification_json(const Verification& verification);

}  // namespace tw::cli
