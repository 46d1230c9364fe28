#include "cli/as_called.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "cli/interception.hpp"
#include "cli/output.hpp"
#include "cli/rematch.hpp"
#include "cli/tune_progress.hpp"
#include "common/dropin.hpp"
#include "common/wins.hpp"
#include "measure/peers.hpp"
#include "problem/columns.hpp"
#include "tune/budget.hpp"

namespace tw::cli {
namespace {

/// A word for the hidden command: L, U or F(ull) for A and for B, the share of such calls, and the problem.
std::string job_of(const dropin::TalliedProblem& seen) {
  const auto letter = [](std::optional<Uplo> triangle) { return triangle ? name(*triangle) : "F"; };
  const double share =
      std::min(static_cast<double>(seen.triangles.calls) / static_cast<double>(seen.calls), 1.0);
  return fmt::format("{}{}{} {}", letter(seen.triangles.a), letter(seen.triangles.b), share,
                     to_key(seen.problem));
}

/// The hidden command. It stores means over all of a problem's calls, so that a few triangles cannot win the
/// rest.
int race_command(const std::vector<std::string>& jobs, const Common& common) {
  const Store store(store_path(common.store));
  Handle handle(open_device(common.device()), open_catalog(common.store));
  const std::string kind = handle.device().info().kind();
  const std::unique_ptr<Peer> vendor = open_vendor(handle.device());
  for (const std::string& job : jobs) {
    const double share = std::stod(job.substr(2));
    const Problem problem = from_key(job.substr(job.find(' ') + 1));
    const std::optional<WinnerRecord> winner = store.winner(kind, problem);
    if (!vendor || !winner || !winner->vendor_us) continue;
    Trial trial(handle, problem);
    const std::optional<Contestant> theirs = vendor->best(problem, trial);
    if (!theirs) continue;
    for (const auto& [slot, letter] : {std::pair(Slot::a, job[0]), std::pair(Slot::b, job[1])}) {
      if (letter != 'F') trial.keep_triangle(slot, letter == 'L' ? Uplo::lower : Uplo::upper);
    }
    WinnerRecord rematch = hold_rematch(*winner, *theirs, handle, trial, dropin::as_called(kind));
    rematch.us = std::lerp(winner->us, rematch.us, share);
    rematch.vendor_us = std::lerp(*winner->vendor_us, rematch.vendor_us.value_or(0), share);
    store.set_winner(rematch);
  }
  return kDone;
}

/// `jobs` are by kind of device.
void race_on_triangles(const std::map<std::string, std::vector<std::string>>& jobs,
                       const TunerOptions& options) {
  if (jobs.empty()) return;
  std::vector<DeviceEntry> devices;  // the user's come first
  std::ranges::transform(options.devices, std::back_inserter(devices), resolve_device);
  std::ranges::move(list_devices(), std::back_inserter(devices));
  const double end_s = clock_seconds() + options.budget_s.value_or(kDefaultSecondsPerShape);
  for (const auto& [kind, words] : jobs) {
    const auto device =
        std::ranges::find(devices, kind, [](const DeviceEntry& one) { return one.info.kind(); });
    if (device == devices.end() || clock_seconds() >= end_s || Interruption::flag()) continue;
    warn(fmt::format("timing {} on triangles, as in the program", counted(std::ssize(words), "product")));
    Program race{
        .command = {"/proc/self/exe", "race-triangles", "--store", options.store, "--device", device->id},
        .limit_seconds = end_s - clock_seconds(),
        .output = STDERR_FILENO};
    race.command.insert(race.command.end(), words.begin(), words.end());
    if (run_to_end(race).timed_out) warn("the budget ran out before all were timed on triangles");
  }
}

/// Whether it beats the vendor on the tuner's matrices, but not the program's own calls.
bool is_refuted(const WinnerRecord& winner, const dropin::TalliedProblem& seen) {
  return seen.device_us > 0 && dropin::is_win(seen.problem, winner.vendor_us, winner.us) &&
         !dropin::is_win(seen.problem, seen.device_us, winner.us);
}

}  // namespace

const dropin::TalliedProblem* sighting_of(const Problem& problem, const std::string& device_kind,
                                          const Sightings& sightings) {
  const auto seen = std::ranges::find_if(sightings, [&](const dropin::TalliedProblem& one) {
    return one.problem == problem && one.device == dropin::tag_of(device_kind);
  });
  return seen != sightings.end() ? &*seen : nullptr;
}

std::vector<WinnerRecord> time_as_called(const std::vector<TuneResult>& results, const Sightings& sightings,
                                         const TunerOptions& options) {
  const Store store(options.store);
  std::vector<WinnerRecord> winners;
  std::map<std::string, std::vector<std::string>> jobs;
  for (const TuneResult& result : results) {
    const Shape& shape = result.shape;
    const std::optional<WinnerRecord>& winner = result.winner;
    const bool is_on_gpu =
        shape.group == name(dropin::Api::cublas) || shape.group == name(dropin::Api::cusolver);
    if (!winner || !is_on_gpu || shape.problem.batch_invariant) continue;
    winners.push_back(*winner);
    const std::string setting = dropin::as_called(winner->device);
    const dropin::TalliedProblem* const seen = sighting_of(shape.problem, winner->device, sightings);
    const bool has_triangles = seen != nullptr && seen->triangles.calls > 0;
    if (has_triangles) jobs[winner->device].push_back(job_of(*seen));
    // An earlier time on triangles stays, in case the budget runs out.
    if (!has_triangles || !rematch_of(*winner, store, setting)) store.drop_winner(setting, shape.problem);
    if (seen == nullptr || has_triangles || !is_refuted(*winner, *seen)) continue;
    WinnerRecord loss = *winner;
    loss.device = setting;
    loss.vendor_us = seen->device_us;
    store.set_winner(loss);
  }
  race_on_triangles(jobs, options);

  std::vector<WinnerRecord> records;
  for (const WinnerRecord& winner : winners) {
    if (const auto record = rematch_of(winner, store, dropin::as_called(winner.device)))
      records.push_back(*record);
  }
  return records;
}

void add_race_triangles(Command& root) {
  auto jobs = std::make_shared<std::vector<std::string>>();
  root.subcommand("race-triangles", "What `tune` does for a program that multiplies triangles")
      .hidden()
      .list("jobs", "JOB", *jobs, "The operands' forms, their share, and a problem that has a winner")
      .action([jobs](const Common& common) { return race_command(*jobs, common); });
}

}  // namespace tw::cli
