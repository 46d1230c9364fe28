#include "cublas/core/router.hpp"

#include <algorithm>
#include <cmath>

#include "problem/error.hpp"

namespace tw::cublas {
namespace {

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

}  // namespace

bool is_measured_win(const Problem& problem, const Selection& selection) {
  if (!selection.winner || !selection.winner->vendor_us) return false;
  const Winner& winner = *selection.winner;
  double margin = kNoiseRatio;
  if (selection.source == Source::nearby) {
    if (!is_aligned_alike(problem, winner.problem)) return false;
    // The win must hold even if the whole change of size favours cuBLAS.
    margin = kWaveRatio * std::exp2(distance(problem, winner.problem));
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

Router::Router(std::shared_ptr<Device> device, std::shared_ptr<Catalog> catalog, bool takes_all)
    : catalog_(std::move(catalog)), handle_(std::move(device), catalog_), takes_all_(takes_all) {}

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

/// Far cheaper than a selection, which ranks every candidate.
bool Router::has_winner_near(const Problem& problem) {
  return !catalog_->neighbours(handle_.device().info(), problem).empty();
}

Route Router::decide(const Problem& problem) {
  using dropin::Verdict;
  try {
    if (!takes_all_ && !has_winner_near(problem)) return {Verdict::not_tuned};
    const Selection selection = handle_.select(problem);
    if (!takes_all_) {
      const bool was_raced =
          selection.source == Source::tuned && selection.winner && selection.winner->vendor_us;
      if (!is_measured_win(problem, selection))
        return {was_raced ? Verdict::vendor_faster : Verdict::not_tuned};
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
