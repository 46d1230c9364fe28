#include "tune/roster.hpp"

#include <algorithm>

namespace tw {

Roster::Roster(Rig& rig, const Problem& problem)
    : rig_(rig),
      problem_(problem),
      ranking_(rig.planner().rank(problem)),
      stored_winner_(rig.session().store.winner(rig.kind(), problem)) {
  for (const Measurement& measurement : rig.session().store.measurements(rig.kind(), problem)) {
    const std::optional<Estimate> estimate = rig.planner().estimate(problem, measurement.candidate);
    if (!estimate) continue;
    Entry& known = entry(*estimate);
    if (known.planned.fingerprint == measurement.fingerprint) known.result = measurement;
  }
  // Where nothing ran at all, the machine is the likelier cause (a full disk, a full device): try again.
  if (timed().empty()) {
    for (Entry& known : entries_) {
      if (known.result && known.result->outcome == outcome::kFailed) known.result.reset();
    }
  }
  if (const auto estimate =
          stored_winner_ ? rig.planner().estimate(problem, stored_winner_->candidate) : std::nullopt)
    incumbent_ = &entry(*estimate);
}

Entry& Roster::entry(const Estimate& estimate) {
  const auto found =
      std::ranges::find(entries_, estimate.candidate, [](const Entry& e) { return e.estimate.candidate; });
  if (found != entries_.end()) return *found;
  return entries_.emplace_back(Entry{estimate, rig_.planner().planned(problem_, estimate.candidate)});
}

std::vector<Entry*> Roster::timed() {
  std::vector<Entry*> list;
  for (Entry& known : entries_) {
    if (known.is_timed()) list.push_back(&known);
  }
  std::ranges::stable_sort(list, {}, &Entry::expected_us);
  return list;
}

Index Roster::tried() const {
  return std::ranges::count_if(entries_, [](const Entry& known) { return known.result.has_value(); });
}

void Roster::record_time(Entry& entry, double us) {
  entry.result = rig_.record(problem_, entry.planned, outcome::kTimed, us);
}

void Roster::reject(Entry& entry, const Mishap& mishap) {
  if (&entry == incumbent_ && mishap.outcome != outcome::kFailed)
    rig_.session().store.drop_winner(rig_.kind(), problem_);
  entry.result = rig_.record(problem_, entry.planned, mishap.outcome, std::nullopt, mishap.what());
}

}  // namespace tw
