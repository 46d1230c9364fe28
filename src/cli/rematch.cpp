#include "cli/rematch.hpp"

#include "problem/columns.hpp"

namespace tw::cli {

WinnerRecord hold_rematch(const WinnerRecord& winner, const Contestant& theirs, Handle& handle, Trial& trial,
                          const std::string& setting) {
  const Schedule ours = handle.schedule(from_key(winner.problem), Candidate::parse(winner.candidate));
  const std::array both = {contestant_of(handle.load(ours)), theirs};
  const std::vector<Timing> times = trial.time(both, {.samples = 5});
  return {.device = setting,
          .problem = winner.problem,
          .candidate = winner.candidate,
          .fingerprint = winner.fingerprint,
          .us = times[0].us,
          .vendor_us = times[1].us,
          .measured_at = current_timestamp()};
}

std::optional<WinnerRecord> rematch_of(const WinnerRecord& winner, const Store& store,
                                       const std::string& setting) {
  std::optional<WinnerRecord> rematch = store.winner(setting, from_key(winner.problem));
  return rematch && rematch->candidate == winner.candidate && rematch->fingerprint == winner.fingerprint
             ? rematch
             : std::nullopt;
}

}  // namespace tw::cli
