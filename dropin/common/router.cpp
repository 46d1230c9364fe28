#include "common/router.hpp"

#include "problem/error.hpp"

namespace tw::dropin {
namespace {

/// Bounds the memory of a program whose sizes never repeat.
constexpr std::size_t kMostRoutes = 1 << 14;

}  // namespace

Router::Router(std::shared_ptr<Device> device, std::shared_ptr<const Wins> wins)
    : handle_(std::move(device), open_catalog(std::nullopt)), wins_(std::move(wins)) {}

std::shared_ptr<const Route> Router::route(const Problem& problem, bool& compiled) {
  {
    const std::shared_lock lock(mutex_);
    if (const auto found = routes_.find(problem); found != routes_.end()) return found->second;
  }
  auto route = std::make_shared<const Route>(decide(problem, compiled));
  const std::lock_guard lock(mutex_);
  if (routes_.size() >= kMostRoutes) routes_.clear();
  return routes_.try_emplace(problem, std::move(route)).first->second;
}

Route Router::decide(const Problem& problem, bool& compiled) {
  try {
    if (takes_all() || problem.batch_invariant)
      return {Verdict::taken, handle_.prepare(problem, handle_.scratch_limit(problem), compiled)};
    // This turns most problems away from memory. A selection reads the store and ranks every candidate.
    const auto [verdict, win] = wins_->judge(problem);
    if (verdict != Verdict::taken) return {verdict};
    const Selection selection = handle_.select(problem);
    if (!selection.winner || !wins_->speaks_for(*selection.winner, problem)) return {Verdict::not_tuned};
    if (!handle_.is_compiled(problem)) return {Verdict::not_compiled};
    std::shared_ptr<const Prepared> ours = handle_.prepare(problem, handle_.scratch_limit(problem), compiled);
    if (ours->kernel != selection.candidate.text()) return {Verdict::not_tuned};  // the winner was set aside
    return {Verdict::taken, std::move(ours), "", win->vendor_us.value_or(0) - win->us};
  } catch (const Error& error) {
    return {error.status() == TW_UNSUPPORTED ? Verdict::unsupported : Verdict::failed, nullptr, error.what()};
  }
}

}  // namespace tw::dropin
