#include "cublas/core/router.hpp"

#include <algorithm>
#include <cmath>

#include "common/dropin.hpp"
#include "problem/columns.hpp"
#include "problem/error.hpp"
#include "store/store.hpp"

namespace tw::cublas {
namespace {

using dropin::Verdict;

/// What two timings of one kernel differ by, and what a call gains or loses by its neighbours in a stream.
constexpr double kNoiseRatio = 1.03;
constexpr double kNoiseUs = 0.3;
/// Either side's speed jumps between near sizes, where a last wave of tiles starts.
constexpr double kWaveRatio = 1.2;
/// Bounds the memory of a program whose sizes never repeat.
constexpr std::size_t kMostRoutes = 1 << 14;

/// cuBLAS is several times slower on misaligned columns, so a win there says nothing about aligned ones.
bool is_aligned_alike(const Problem& one, const Problem& other) {
  return std::ranges::all_of(kMatrixSlots, [&](Slot slot) {
    return (column_alignment(one, slot) == kMaxAlignment) == (column_alignment(other, slot) == kMaxAlignment);
  });
}

std::map<std::string, std::vector<Winner>> winners_by_kind(const std::optional<std::string>& store,
                                                           const DeviceInfo& device) {
  std::map<std::string, std::vector<Winner>> winners;
  try {
    for (const WinnerRecord& record : Store(store_path(store)).winners()) {
      if (record.device != device.kind()) continue;
      if (const std::optional<Problem> problem = record.parsed_problem())
        winners[kind_of(*problem)].push_back({*problem, record.candidate, record.us, record.vendor_us});
    }
  } catch (const Error& error) {
    dropin::warn_once(fmt::format("warning: {}; going on without it", error.what()));
  }
  return winners;
}

}  // namespace

bool is_measured_win(const Problem& problem, const Winner& winner) {
  if (!winner.vendor_us) return false;
  double margin = kNoiseRatio;
  if (problem != winner.problem) {
    const double apart = distance(problem, winner.problem);
    if (apart > kNeighbourDistance || !is_aligned_alike(problem, winner.problem)) return false;
    margin =
        kWaveRatio * std::exp2(apart);  // the win must hold even if the whole change of size favours cuBLAS
  }
  return *winner.vendor_us >= winner.us * margin + kNoiseUs;
}

void Route::run(Arguments arguments, void* stream, Workspace workspace) const {
  constexpr std::size_t kScratchAlignment = 256;
  const auto needed = static_cast<std::size_t>(ours.scratch_bytes);
  if (needed > 0 && workspace.data != nullptr)
    arguments[Slot::scratch] = {std::align(kScratchAlignment, needed, workspace.data, workspace.bytes)};
  ours.executable->run(arguments, {.stream = stream, .workspace_bytes = ours.scratch_bytes});
}

Router::Router(std::shared_ptr<Device> device, const std::optional<std::string>& store, bool takes_all)
    : handle_(std::move(device), open_catalog(store)), takes_all_(takes_all) {
  if (!takes_all_) winners_ = winners_by_kind(store, handle_.device().info());
}

std::shared_ptr<const Route> Router::route(const Problem& problem, bool& compiled) {
  {
    const std::shared_lock lock(mutex_);
    if (const auto found = routes_.find(problem); found != routes_.end()) return found->second;
  }
  const Index compilations = handle_.compilations();
  auto route = std::make_shared<const Route>(decide(problem));
  compiled = handle_.compilations() > compilations;
  const std::lock_guard lock(mutex_);
  if (routes_.size() >= kMostRoutes) routes_.clear();
  return routes_.try_emplace(problem, std::move(route)).first->second;
}

/// Turns most problems away from memory, since a selection reads the store and ranks every candidate.
Verdict Router::screen(const Problem& problem) const {
  const auto same_kind = winners_.find(kind_of(problem));
  if (same_kind == winners_.end()) return Verdict::not_tuned;
  const std::vector<Winner>& winners = same_kind->second;
  const auto wins = [&](const Winner& winner) { return is_measured_win(problem, winner); };
  if (const auto own = std::ranges::find(winners, problem, &Winner::problem); own != winners.end()) {
    if (wins(*own)) return Verdict::taken;
    return own->vendor_us ? Verdict::vendor_faster : Verdict::not_tuned;
  }
  return std::ranges::any_of(winners, wins) ? Verdict::taken : Verdict::not_tuned;
}

Route Router::decide(const Problem& problem) {
  try {
    if (const Verdict verdict = takes_all_ ? Verdict::taken : screen(problem); verdict != Verdict::taken)
      return {verdict};
    const Selection selection = handle_.select(problem);
    if (!takes_all_) {
      if (!selection.winner || !is_measured_win(problem, *selection.winner)) return {Verdict::not_tuned};
      if (!handle_.is_compiled(problem)) return {Verdict::not_compiled};
    }
    Schedule schedule = handle_.schedule(problem, selection.candidate);
    const Index scratch_bytes = schedule.scratch_bytes;
    return {
        Verdict::taken,
        {selection.candidate.text(), selection.reason(), scratch_bytes, handle_.load(std::move(schedule))}};
  } catch (const Error& error) {
    return {error.status() == TW_UNSUPPORTED ? Verdict::unsupported : Verdict::failed,
            {.reason = error.what()}};
  }
}

}  // namespace tw::cublas
