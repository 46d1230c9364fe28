#include "common/wins.hpp"

#include <algorithm>
#include <cmath>

#include "common/dropin.hpp"
#include "common/guest.hpp"
#include "problem/columns.hpp"
#include "problem/error.hpp"
#include "problem/gram.hpp"
#include "store/store.hpp"

namespace tw::dropin {
namespace {

/// What two timings of one kernel differ by, and what a call gains or loses by its neighbours in a stream.
constexpr double kNoiseRatio = 1.03;
constexpr double kNoiseUs = 0.3;
/// Either side's speed jumps between near sizes, where a last wave of tiles starts.
constexpr double kWaveRatio = 1.2;

/// cuBLAS is several times slower on misaligned columns, so a win there says nothing about aligned ones.
bool is_aligned_alike(const Problem& one, const Problem& other) {
  return one.x.alignment == other.x.alignment && one.y.alignment == other.y.alignment &&
         std::ranges::all_of(kMatrixSlots, [&](Slot slot) {
           return (column_alignment(one, slot) == kMaxAlignment) ==
                  (column_alignment(other, slot) == kMaxAlignment);
         });
}

}  // namespace

bool is_measured_win(const Problem& problem, const Winner& winner) {
  if (!winner.vendor_us || winner.problem.reads_c != problem.reads_c) return false;
  if (winner.problem.vectors != problem.vectors) return false;  // the full set can be most of the work
  double margin = kNoiseRatio;
  if (problem != winner.problem) {
    const double apart = distance(problem, winner.problem);
    if (apart > kNeighbourDistance || !is_aligned_alike(problem, winner.problem)) return false;
    // The win must hold even if the whole change of size favours the other library.
    margin = kWaveRatio * std::exp2(apart);
  }
  return *winner.vendor_us >= winner.us * margin + kNoiseUs;
}

std::vector<WinnerRecord> stored_winners(const std::string& prefix) {
  const Unnoticed unnoticed;
  try {
    return Store(store_path(std::nullopt)).winners_under(prefix);
  } catch (const std::exception& error) {
    warn_once(fmt::format("warning: {}; going on without it", error.what()));
    return {};
  }
}

std::string rivalry(Api api, const std::string& device_kind) {
  return fmt::format("{}/{}", name(api), device_kind);
}

std::string as_called(const std::string& device_kind) { return "as called/" + device_kind; }

bool is_win_as_called(const Winner& tuned, const Winner& as_called) {
  return tuned.us <= tuned.vendor_us.value_or(0) * kNoiseRatio && is_measured_win(tuned.problem, as_called);
}

Wins::Wins(const std::string& device, const std::vector<WinnerRecord>& records) {
  for (const WinnerRecord& record : records) {
    const bool is_own = record.device == device;
    if (!is_own && record.device != as_called(device)) continue;
    if (const std::optional<Problem> problem = record.parsed_problem())
      (is_own ? by_kind_[kind_of(*problem)] : as_called_)
          .push_back({*problem, record.candidate, record.us, record.vendor_us});
  }
}

Judgement Wins::judge(const Problem& problem) const {
  const Judgement judgement = judge_by_kind(problem);
  if (!problem.gram || judgement.verdict != Verdict::not_tuned) return judgement;
  const Judgement ordinary = judge_by_kind(without_gram(problem));
  return ordinary.verdict == Verdict::taken ? ordinary : judgement;
}

Judgement Wins::judge_by_kind(const Problem& problem) const {
  const auto same_kind = empty() ? by_kind_.end() : by_kind_.find(kind_of(problem));
  if (same_kind == by_kind_.end()) return {};
  const std::vector<Winner>& winners = same_kind->second;
  if (const auto own = std::ranges::find(winners, problem, &Winner::problem); own != winners.end()) {
    if (const Winner* const win = win_of(*own, problem)) return {Verdict::taken, win};
    return {own->vendor_us ? Verdict::vendor_faster : Verdict::not_tuned};
  }
  for (const Winner& neighbour : winners) {
    if (const Winner* const win = win_of(neighbour, problem)) return {Verdict::taken, win};
  }
  return {};
}

const Winner* Wins::win_of(const Winner& winner, const Problem& problem) const {
  const auto called = std::ranges::find(as_called_, winner.problem, &Winner::problem);
  if (called != as_called_.end() && called->candidate == winner.candidate) {
    if (!is_win_as_called(winner, *called)) return nullptr;
    if (problem == winner.problem) return &*called;
  }
  return is_measured_win(problem, winner) ? &winner : nullptr;
}

bool Wins::speaks_for(const Winner& kernel, const Problem& problem) const {
  if (problem.gram && !kernel.problem.gram) return speaks_for(kernel, without_gram(problem));
  const auto same_kind = by_kind_.find(kind_of(problem));
  return same_kind != by_kind_.end() && std::ranges::any_of(same_kind->second, [&](const Winner& winner) {
           return winner.problem == kernel.problem && winner.candidate == kernel.candidate &&
                  win_of(winner, problem) != nullptr;
         });
}

}  // namespace tw::dropin
