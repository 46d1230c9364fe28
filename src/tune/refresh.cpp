#include "tune/refresh.hpp"

#include <algorithm>

namespace tw {
namespace {

class Refresher {
 public:
  Refresher(Rig& rig, StaleWinners stale) : rig_(rig), store_(rig.session().store), stale_(stale) {}

  RefreshResult run(const std::vector<WinnerRecord>& winners) {
    std::vector<WinnerRecord> sound;
    std::vector<Stale> stale;
    const Index dropped_before = result_.dropped;
    for (const WinnerRecord& winner : winners) inspect(winner, sound, stale);
    const Index current = std::ssize(sound);
    if (!stale.empty()) rig_.session().observer.renewing(std::ssize(stale));
    for (const Stale& one : stale) renew(one, sound);
    if (dropped_before == 0) result_.current = current;
    // Dropping a child's winner changes its parents' kernels, so the rest get another look.
    if (result_.dropped > dropped_before) run(sound);
    return result_;
  }

 private:
  struct Stale {
    Problem problem;
    WinnerRecord winner;
    CompiledCandidate candidate;
  };

  bool is_stored(const std::string& key) {
    const auto [entry, is_new] = stored_.try_emplace(key);
    if (is_new) {
      const std::optional<StoredBinary> binary = store_.binary(key);
      entry->second = binary && binary->intact;
    }
    return entry->second;
  }

  /// One of its kernels may have failed for another problem, or in another store that has been merged.
  bool drop_if_unusable(const Problem& problem, const Candidate& candidate) {
    if (rig_.planner().is_usable(problem, candidate)) return false;
    store_.drop_winner(rig_.kind(), problem);
    ++result_.dropped;
    return true;
  }

  /// Starts compiling a stale winner's kernels, so that all of them compile side by side.
  void inspect(const WinnerRecord& winner, std::vector<WinnerRecord>& sound, std::vector<Stale>& stale) {
    const std::optional<Problem> problem = winner.parsed_problem();
    const auto estimate = problem ? rig_.planner().estimate(*problem, winner.candidate) : std::nullopt;
    if (!estimate || rig_.budget().is_past_grace()) {
      ++result_.skipped;
      return;
    }
    if (drop_if_unusable(*problem, estimate->candidate)) return;
    PlannedCandidate planned = rig_.planner().planned(*problem, estimate->candidate);
    if (planned.fingerprint == winner.fingerprint &&
        std::ranges::all_of(planned.kernels, [&](const auto& kernel) { return is_stored(kernel.first); })) {
      sound.push_back(winner);
      return;
    }
    if (stale_ == StaleWinners::skipped) {
      ++result_.skipped;
      return;
    }
    stale.push_back({*problem, winner, rig_.enter(std::move(planned), winner.us)});
  }

  void renew(const Stale& stale, std::vector<WinnerRecord>& sound) {
    const PlannedCandidate& planned = stale.candidate.planned;
    if (drop_if_unusable(stale.problem, planned.candidate)) return;
    try {
      rig_.check(stale.problem, stale.candidate, [&] { return rig_.budget().is_past_grace(); });
      WinnerRecord renewed = stale.winner;
      renewed.fingerprint = planned.fingerprint;
      rig_.store_winner(stale.candidate, renewed);
      for (const auto& kernel : planned.kernels) stored_[kernel.first] = true;
      sound.push_back(renewed);
      ++result_.renewed;
    } catch (const Mishap& mishap) {
      if (mishap.outcome == outcome::kFailed)
        return skip(stale, mishap.what());  // perhaps a full disk or device
      store_.drop_winner(rig_.kind(), stale.problem);
      rig_.record(stale.problem, planned, mishap.outcome, std::nullopt, mishap.what());
      ++result_.dropped;
    } catch (const Unfit& unfit) {
      skip(stale, unfit.what());
    } catch (const Abandoned&) {
      ++result_.skipped;
    }
  }

  void skip(const Stale& stale, const std::string& cause) {
    rig_.session().observer.refused(stale.problem, "its winner cannot be checked again: " + cause);
    ++result_.skipped;
  }

  Rig& rig_;
  const Store& store_;
  StaleWinners stale_;
  std::map<std::string, bool> stored_;
  RefreshResult result_;
};

}  // namespace

RefreshResult refresh_winners(Rig& rig, const std::vector<WinnerRecord>& winners, StaleWinners stale) {
  return Refresher(rig, stale).run(winners);
}

}  // namespace tw
