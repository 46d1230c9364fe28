#include "cli/tune_triangles.hpp"

#include <algorithm>
#include <chrono>
#include <set>

#include "cli/interception.hpp"
#include "cli/output.hpp"
#include "cli/rematch.hpp"
#include "cli/tune_progress.hpp"
#include "common/dropin.hpp"
#include "common/wins.hpp"
#include "measure/peers.hpp"
#include "problem/columns.hpp"

namespace tw::cli {
namespace {

/// The hidden command. A job is two letters and a problem's key. The letters are L, U or F(ull), for A and
/// for B.
int race_command(const std::vector<std::string>& jobs, const Common& common) {
  const Store store(store_path(common.store));
  Handle handle(open_device(common.device()), open_catalog(common.store));
  const std::unique_ptr<Peer> vendor = open_vendor(handle.device());
  for (const std::string& job : jobs) {
    const Problem problem = from_key(job.substr(2));
    Trial trial(handle, problem);
    const std::optional<Contestant> theirs = vendor ? vendor->best(problem, trial) : std::nullopt;
    if (!theirs) continue;
    for (const auto& [slot, letter] : {std::pair(Slot::a, job[0]), std::pair(Slot::b, job[1])}) {
      if (letter != 'F') trial.keep_triangle(slot, letter == 'L' ? Uplo::lower : Uplo::upper);
    }
    hold_rematch(handle, trial, problem, *theirs, store, dropin::on_triangles(handle.device().info().kind()));
  }
  return kDone;
}

std::string job_of(const dropin::TalliedProblem& tallied) {
  const auto letter = [](std::optional<Uplo> triangle) { return triangle ? name(*triangle) : "F"; };
  return fmt::format("{}{}{}", letter(tallied.triangles.a), letter(tallied.triangles.b),
                     to_key(tallied.problem));
}

void race_on(const DeviceEntry& device, const std::vector<dropin::TalliedProblem>& problems,
             const Store& store, double seconds, std::vector<TriangleResult>& results) {
  const std::string kind = device.info.kind();
  std::vector<std::pair<WinnerRecord, Index>> winners;
  Program race{
      .command = {"/proc/self/exe", "race-triangles", "--store", store.path(), "--device", device.id},
      .limit_seconds = seconds,
      .output = STDERR_FILENO};
  for (const dropin::TalliedProblem& tallied : problems) {
    const std::optional<WinnerRecord> winner = store.winner(kind, tallied.problem);
    if (!winner || tallied.device != dropin::tag_of(kind)) continue;
    winners.emplace_back(*winner, tallied.triangles.calls);
    race.command.push_back(job_of(tallied));
  }
  if (!winners.empty() && seconds > 0 && !Interruption::flag()) {
    warn(fmt::format("timing {} on triangles, as the program calls them",
                     counted(std::ssize(winners), "product")));
    if (run_to_end(race).timed_out) warn("the budget ran out before all were timed on triangles");
  }
  for (const auto& [winner, calls] : winners) {
    if (const auto rematch = rematch_of(winner, store, dropin::on_triangles(kind)))
      results.push_back({*rematch, calls});
  }
}

}  // namespace

std::vector<TriangleResult> race_on_triangles(const std::vector<dropin::TalliedProblem>& problems,
                                              const TunerOptions& options) {
  if (problems.empty()) return {};
  const Store store(options.store);
  const auto start = std::chrono::steady_clock::now();
  const double budget_s =
      options.budget_s.value_or(kDefaultSecondsPerShape * static_cast<double>(problems.size()));
  std::vector<TriangleResult> results;
  std::set<std::string> kinds;
  std::vector<DeviceEntry> devices;  // the user's come first
  std::ranges::transform(options.devices, std::back_inserter(devices), resolve_device);
  std::ranges::move(list_devices(), std::back_inserter(devices));
  for (const DeviceEntry& device : devices) {
    const std::chrono::duration<double> spent = std::chrono::steady_clock::now() - start;
    if (kinds.insert(device.info.kind()).second)
      race_on(device, problems, store, budget_s - spent.count(), results);
  }
  return results;
}

void add_race_triangles(Command& root) {
  auto jobs = std::make_shared<std::vector<std::string>>();
  root.subcommand("race-triangles", "What `tune` does for a program that multiplies triangles")
      .hidden()
      .list("jobs", "JOB", *jobs, "The operands' forms, and a problem that has a winner")
      .action([jobs](const Common& common) { return race_command(*jobs, common); });
}

}  // namespace tw::cli
