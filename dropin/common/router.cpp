#include "common/router.hpp"

#include "problem/error.hpp"

namespace tw::dropin {
namespace {

/// Bounds the memory of a program whose sizes never repeat.
constexpr std::size_t kMostRoutes = 1 << 14;

}  // namespace

void Route::run(Arguments arguments, void* stream, Workspace workspace) const {
  constexpr std::size_t kScratchAlignment = 256;
  const auto needed = static_cast<std::size_t>(ours.scratch_bytes);
  if (needed > 0 && workspace.data != nullptr)
    arguments[Slot::scratch] = {std::align(kScratchAlignment, needed, workspace.data, workspace.bytes)};
  ours.executable->run(arguments, {.stream = stream, .workspace_bytes = ours.scratch_bytes});
}

Router::Router(std::shared_ptr<Device> device, bool takes_all)
    : handle_(std::move(device), open_catalog(std::nullopt)) {
  if (!takes_all) wins_.emplace(handle_.device().info().kind());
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

Route Router::decide(const Problem& problem) {
  try {
    // This turns most problems away from memory. A selection reads the store and ranks every candidate.
    if (const Verdict verdict = wins_ ? wins_->judge(problem).verdict : Verdict::taken;
        verdict != Verdict::taken)
      return {verdict};
    const Selection selection = handle_.select(problem);
    if (wins_) {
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

}  // namespace tw::dropin
