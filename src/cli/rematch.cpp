#include "cli/rematch.hpp"

#include "problem/columns.hpp"

namespace tw::cli {

void hold_rematch(Handle& handle, Trial& trial, const Problem& problem, const Contestant& theirs,
                  const Store& store, const std::string& setting) {
  const std::optional<WinnerRecord> winner = store.winner(handle.device().info().kind(), problem);
  if (!winner) return;
  const std::array both = {
      contestant_of(handle.load(handle.schedule(problem, Candidate::parse(winner->candidate)))), theirs};
  const std::vector<Timing> times = trial.time(both, {.samples = 5});
  store.set_winner({.device = setting,
                    .problem = winner->problem,
                    .candidate = winner->candidate,
                    .fingerprint = winner->fingerprint,
                    .us = times[0].us,
                    .vendor_us = times[1].us,
                    .measured_at = current_timestamp()});
}

std::optional<WinnerRecord> rematch_of(const WinnerRecord& winner, const Store& store,
                                       const std::string& setting) {
  std::optional<WinnerRecord> rematch = store.winner(setting, from_key(winner.problem));
  return rematch && rematch->candidate == winner.candidate && rematch->fingerprint == winner.fingerprint
             ? rematch
             : std::nullopt;
}

}  // namespace tw::cli
