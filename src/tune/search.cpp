#include "tune/search.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "tune/final.hpp"
#include "tune/shortlist.hpp"

namespace tw {
namespace {

/// The part of a quota that explores. The rest refines.
constexpr double kExploringShare = 2.0 / 3;
/// However small its allowance, a search compares this many.
constexpr Index kFewestCandidates = 2;
/// After so many, a search gives up a problem at which the program's own library is far ahead.
constexpr Index kCandidatesToGiveUp = 8;
/// Less than this is no gain, as far as a quick timing can tell.
constexpr double kGainRatio = 1.02;

Effort quick_effort(const DeviceInfo& device, double expected_us) {
  constexpr double kSteadyUs = 30'000;  // a call this long hardly varies
  return {.samples = expected_us > kSteadyUs ? 1 : 3, .sample_us = device.is_cpu ? 2000.0 : 500.0};
}

}  // namespace

Search::Search(Rig& rig, const Task& task, std::optional<Index> quota, double allowance_s)
    : rig_(rig), task_(task), quota_(quota), allowance_s_(allowance_s), roster_(rig, task.problem) {
  propose();
}

Index Search::candidates_wanted() {
  if (quota_) return *quota_;
  // Twice as many as it took to find the best. This reads only the store, so a resumed run agrees.
  Index found_after = 0;
  const std::vector<Entry*> timed = roster_.timed();
  Index found_at = std::numeric_limits<Index>::max();
  for (const Entry* entry : timed) {
    if (entry->expected_us() <= kGainRatio * timed[0]->expected_us())
      found_at = std::min(found_at, entry->result->measured_at);
  }
  for (const Entry* entry : timed) found_after += entry->result->measured_at <= found_at;
  return 2 * std::max(found_after, kDefaultCandidates);
}

bool Search::is_hopeless() {
  const std::vector<Entry*> timed = roster_.timed();
  if (!task_.rival_us || timed.empty() || rig_.session().options.candidates) return false;
  return (*task_.rival_us == 0 || std::ssize(timed) >= kCandidatesToGiveUp) &&
         stake_of(timed[0]->expected_us(), task_.rival_us) == 0;
}

std::vector<Estimate> Search::seeds(Index most_hints) {
  std::vector<Estimate> list;
  if (roster_.incumbent() != nullptr) list.push_back(roster_.incumbent()->estimate);
  list.push_back(roster_.ranking().front());
  for (const WinnerRecord& near : rig_.session().store.neighbours(rig_.kind(), task_.problem)) {
    const std::optional<Estimate> estimate = rig_.planner().estimate(task_.problem, near.candidate);
    if (!estimate) continue;
    list.push_back(*estimate);
    break;
  }
  // Evenly spaced, since a file lists its hints in the order of a cross product.
  const Index hints = std::min(most_hints, std::ssize(task_.hints));
  for (Index i = 0; i < hints; ++i) {
    for (const Candidate& hinted :
         follow_hint(roster_.ranking(), task_.hints[i * std::ssize(task_.hints) / hints])) {
      const std::optional<Estimate> estimate = rig_.planner().estimate(task_.problem, hinted);
      if (!estimate) continue;
      list.push_back(*estimate);
      break;
    }
  }
  return list;
}

void Search::propose() {
  const Index wanted = candidates_wanted();
  const Index tried = roster_.tried() + std::ssize(passed_over_);
  const double seconds_left = allowance_s_ - measuring_s_ - waited_s_;
  complete_ = tried >= wanted || is_hopeless();
  if (complete_ || (seconds_left <= 0 && measured_ >= kFewestCandidates)) return;

  // A batch fills the cores once, unless the allowance cannot pay for that.
  CompilePool& pool = rig_.session().pool;
  const auto exploring = static_cast<Index>(std::ceil(kExploringShare * wanted));
  const bool explores = tried < exploring;
  const double affordable = std::min(1.0, seconds_left / pool.typical_seconds()) * pool.cores();
  const Index size = std::min(std::max(static_cast<Index>(affordable), kFewestCandidates),
                              (explores ? exploring : wanted) - tried);

  std::vector<Candidate> taken = passed_over_;
  for (const Entry& entry : roster_.entries()) {
    if (entry.result) taken.push_back(entry.estimate.candidate);
  }
  const auto take = [&](const std::vector<Estimate>& estimates) {
    for (const Estimate& estimate : estimates) {
      if (std::ssize(batch_) == size || std::ranges::find(taken, estimate.candidate) != taken.end()) continue;
      taken.push_back(estimate.candidate);
      Entry& entry = roster_.entry(estimate);
      batch_.emplace_back(&entry, rig_.enter(entry.planned, estimate.us));
    }
  };
  take(seeds(exploring / 2));
  std::vector<Sample> samples;
  for (const Entry* entry : roster_.timed()) samples.push_back({entry->estimate, entry->expected_us()});
  const Index room = size - std::ssize(batch_);
  take(explores ? explore(roster_.ranking(), taken, room) : refine(roster_.ranking(), taken, samples, room));
  complete_ = batch_.empty();
}

bool Search::is_ready() const {
  return std::ranges::all_of(batch_, [](const auto& waiting) { return are_done(waiting.second.builds); });
}

void Search::measure(Entry& entry, const CompiledCandidate& candidate) {
  try {
    const RaceTimes times =
        rig_.time(task_.problem, {candidate}, false, quick_effort(rig_.info(), candidate.expected_us),
                  [&] { return rig_.budget().is_half_through_grace(); });
    roster_.record_time(entry, times.us.front());
  } catch (const Mishap& mishap) {
    roster_.reject(entry, mishap);
  } catch (const Abandoned&) {
    passed_over_.push_back(entry.estimate.candidate);
    return;
  }
  ++measured_;
  ++rig_.session().measured;
}

void Search::advance(const std::function<bool()>& should_stop) {
  for (const auto& [entry, candidate] : std::exchange(batch_, {})) {
    if (should_stop() || (measuring_s_ >= allowance_s_ && measured_ >= kFewestCandidates)) return;
    const double start_s = clock_seconds();
    measure(*entry, candidate);
    measuring_s_ += clock_seconds() - start_s;
  }
  if (!should_stop()) propose();
}

// A winner from a hurried final, or from tuning a parent, has no vendor's time. The cuBLAS drop-in needs one.
bool Search::awaits_vendor() {
  return task_.is_shape && rig_.info().can(Capability::cuda_cpp) && !roster_.stored_winner()->vendor_us;
}

void Search::conclude() {
  batch_.clear();
  if (is_settled(roster_) && !awaits_vendor()) return;
  try {
    hold_final(rig_, roster_, task_.is_shape, std::min(allowance_s_ / 4, rig_.budget().seconds_left()));
  } catch (const Abandoned&) {
    return;  // the measurements are kept, and the next run holds the final
  }
}

}  // namespace tw
