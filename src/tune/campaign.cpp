#include "tune/campaign.hpp"

#include <algorithm>

#include "problem/columns.hpp"
#include "tune/final.hpp"
#include "tune/refresh.hpp"

namespace tw {
namespace {

/// On a GPU, so many searches compile ahead of the one that is measuring.
constexpr std::size_t kMostActive = 6;

/// For a first result: compiling a few candidates, the vendor's own search, and a final.
double seconds_to_keep_for(const Task& task) {
  constexpr double kSearchSeconds = 3;
  return task.is_shape ? kSearchSeconds + least_final_seconds(task.problem) : 0;
}

}  // namespace

Campaign::Campaign(Rig& rig, std::vector<Shape> shapes) : rig_(rig), shapes_(std::move(shapes)) {}

std::vector<TuneResult> Campaign::run() {
  Session& session = rig_.session();
  // Of a list too long even to plan in the time, the first shapes get tuned.
  const double reserve_s = rig_.budget().seconds_left() / 2;
  Agenda agenda = make_agenda(
      shapes_, rig_.info(), rig_.planner(), [&] { return rig_.budget().is_spent(reserve_s); },
      [this](const Problem& problem) { return prior_of(problem); });
  for (const auto& [key, cause] : agenda.refusals) refuse(from_key(key), cause);

  std::vector<const Task*> pending;
  for (const Task& task : agenda.tasks) {
    pending.push_back(&task);
    session.planned += quota_of(task);
  }
  for (bool is_first = true; !pending.empty() && !rig_.budget().is_spent(); is_first = false) {
    if (!is_first) revise_stakes(agenda.tasks);
    pending = run_pass(pending, is_first);
  }

  // A winner's children may have found better kernels since it was checked.
  std::vector<WinnerRecord> winners;
  for (const Task& task : agenda.tasks) {
    if (const auto winner = session.store.winner(rig_.kind(), task.problem)) winners.push_back(*winner);
  }
  refresh_winners(rig_, winners, StaleWinners::renewed);

  std::vector<TuneResult> results;
  for (Shape& shape : shapes_) {
    TuneResult& result = results.emplace_back(results_[shape.problem]);
    result.winner = session.store.winner(rig_.kind(), shape.problem);
    result.device = rig_.info().name;
    result.shape = std::move(shape);
  }
  return results;
}

Prior Campaign::prior_of(const Problem& problem) const {
  const Session& session = rig_.session();
  if (!session.options.rival_us) return {};
  const std::optional<WinnerRecord> winner = session.store.winner(rig_.kind(), problem);
  if (!winner) return {std::nullopt, session.options.rival_us(problem, std::nullopt)};
  return {winner->us, session.options.rival_us(problem, winner->vendor_us)};
}

void Campaign::revise_stakes(std::vector<Task>& tasks) const {
  std::vector<Task*> all;
  for (Task& task : tasks) {
    all.push_back(&task);
    const Prior prior = task.is_shape ? prior_of(task.problem) : Prior{};
    if (!prior.us) continue;
    task.rival_us = prior.rival_us;
    task.stake_us = stake_of(*prior.us, prior.rival_us) * static_cast<double>(task.calls);
  }
  share_out(all);
}

Index Campaign::quota_of(const Task& task) const {
  const Index quota = rig_.session().options.candidates.value_or(kDefaultCandidates);
  return task.is_shape ? quota : ceil_div(quota, 2);
}

std::vector<const Task*> Campaign::run_pass(const std::vector<const Task*>& pending, bool is_first) {
  Session& session = rig_.session();
  double open_shares = 0;
  double shapes_s = 0;  // for those that have not started
  for (const Task* task : pending) {
    open_shares += task->share;
    shapes_s += seconds_to_keep_for(*task);
  }

  std::vector<const Task*> unfinished;
  auto next = pending.begin();
  while (true) {
    for (; next != pending.end() && can_start(**next) && !rig_.budget().is_spent(reserve_seconds()); ++next) {
      const Task& task = **next;
      shapes_s -= seconds_to_keep_for(task);
      const bool has_quota = is_first || !session.is_open_ended();
      const double allowance_s = rig_.budget().seconds_left() * task.share / open_shares;
      // Children come first, so their overruns would leave the shapes with no result at all.
      if (!task.is_shape && (allowance_s < 2 * least_final_seconds(task.problem) ||
                             (is_first && rig_.budget().is_spent(allowance_s + shapes_s)))) {
        if (is_first) {
          session.skipped += quota_of(task);
          unfinished.push_back(&task);
        }
        open_shares -= task.share;
        continue;
      }
      active_.emplace_back(rig_, task, has_quota ? std::optional(quota_of(task)) : std::nullopt, allowance_s);
    }
    if (active_.empty()) break;

    auto search = await_ready();
    const bool is_out_of_time = search == active_.end();
    if (is_out_of_time) search = active_.begin();
    const Task& task = search->task();
    try {
      if (!is_out_of_time) search->advance([&] { return must_stop(); });
      if (!is_out_of_time && search->has_batch()) continue;
      conclude(*search);
      const bool goes_on = is_first && session.is_open_ended() && task.is_shape;
      if (goes_on || (!search->is_complete() && search->measured() > 0)) unfinished.push_back(&task);
    } catch (const Unfit& unfit) {
      refuse(task.problem, unfit.what());
    }
    results_[task.problem].measured += search->measured();
    if (is_first) session.skipped += std::max<Index>(quota_of(task) - search->measured(), 0);
    open_shares -= task.share;
    active_.erase(search);
  }
  std::ranges::sort(unfinished);  // the agenda's order
  return unfinished;
}

bool Campaign::can_start(const Task& task) const {
  if (active_.empty()) return true;
  // Timing on a CPU stops the compilers anyway. A parent must wait for its children.
  return !rig_.info().is_cpu && active_.size() < kMostActive && active_.front().task().level == task.level;
}

double Campaign::reserve_seconds() {
  // Where the best so far is very slow, the time is better spent on finding another than on racing it.
  constexpr double kMostRaceShare = 0.1;
  const double most_race_s = kMostRaceShare * rig_.session().budget_s;
  // A win needs the vendor's time too, and one of its calls may take seconds.
  constexpr double kVendorCalls = 3;
  double seconds = 0;
  for (Search& search : active_) {
    const double ours_s = final_seconds(search.roster(), most_race_s);
    const double vendor_s = kVendorCalls * search.task().rival_us.value_or(0) * 1e-6;
    if (ours_s > 0) seconds += ours_s + std::min(vendor_s, kVendorCalls * most_race_s);
  }
  return seconds;
}

bool Campaign::must_stop() {
  // With nothing to show yet, a start that was made in time may run into the grace.
  const double reserve_s = reserve_seconds();
  return reserve_s > 0 ? rig_.budget().is_spent(reserve_s) : rig_.budget().is_half_through_grace();
}

std::list<Search>::iterator Campaign::await_ready() {
  const double start_s = clock_seconds();
  auto ready = active_.end();
  rig_.session().pool.wait_until([&] {
    if (must_stop()) return true;
    ready = std::ranges::find_if(active_, &Search::is_ready);
    return ready != active_.end();
  });
  if (ready != active_.end()) ready->charge_wait(clock_seconds() - start_s);
  return ready;
}

void Campaign::conclude(Search& search) {
  search.conclude();
  Roster& roster = search.roster();
  results_[roster.problem()].error.reset();
  const auto rejected = std::ranges::find_if(roster.entries(), &Entry::is_rejected);
  if (rejected != roster.entries().end() && roster.timed().empty()) {
    refuse(roster.problem(), "no candidate works; the first is marked " + rejected->result->outcome + ": " +
                                 rejected->result->detail);
  }
}

void Campaign::refuse(const Problem& problem, const std::string& cause) {
  results_[problem].error = cause;
  rig_.session().observer.refused(problem, cause);
}

}  // namespace tw
