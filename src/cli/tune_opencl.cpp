#include "cli/tune_opencl.hpp"

#include <algorithm>
#include <chrono>

#include "cli/interception.hpp"
#include "cli/output.hpp"
#include "cli/rematch.hpp"
#include "cli/tune_progress.hpp"
#include "common/wins.hpp"
#include "device/shared_library.hpp"
#include "measure/peers.hpp"
#include "problem/columns.hpp"
#include "store/store.hpp"

namespace tw::cli {
namespace {

using dropin::Api;

struct RaceOptions {
  std::string api;
  std::string library;
  std::vector<std::string> problems;
};

/// The hidden command.
int race_command(const RaceOptions& options, const Common& common) {
  const Api api = options.api == name(Api::clblas) ? Api::clblas : Api::clblast;
  // Once the program's copy is loaded, it is the one that the peer finds by its soname.
  if (!SharedLibrary::open({options.library})) fail(TW_UNSUPPORTED, "cannot load {}", options.library);
  const Store store(store_path(common.store));
  Handle handle(open_device(common.device()), open_catalog(common.store));
  const std::string kind = handle.device().info().kind();
  const std::unique_ptr<Peer> peer = open_peer(options.api, handle.device());
  for (const std::string& key : options.problems) {
    const Problem problem = from_key(key);
    const std::optional<WinnerRecord> winner = store.winner(kind, problem);
    Trial trial(handle, problem);
    const std::optional<Contestant> theirs = peer->best(problem, trial);
    if (winner && theirs)
      store.set_winner(hold_rematch(*winner, *theirs, handle, trial, dropin::rivalry(api, kind)));
  }
  return kDone;
}

void race_on(const DeviceEntry& device, Api api, const std::string& library, std::vector<TuneResult>& results,
             const Store& store, double seconds) {
  const auto for_each_winner = [&](const auto& visit) {
    for (TuneResult& result : results) {
      if (result.winner && result.winner->device == device.info.kind() && result.shape.group == name(api))
        visit(*result.winner, rematch_of(*result.winner, store, dropin::rivalry(api, result.winner->device)));
    }
  };
  std::vector<std::string> open;
  for_each_winner([&](const WinnerRecord& winner, const std::optional<WinnerRecord>& race) {
    if (!race) open.push_back(winner.problem);
  });
  if (!open.empty() && !Interruption::flag()) {
    warn(fmt::format("timing {} beside {}", counted(std::ssize(open), "winner"), library));
    Program race{.command = {"/proc/self/exe", "race", "--store", store.path(), "--device", device.id,
                             std::string(name(api)), library},
                 .limit_seconds = seconds,
                 .output = STDERR_FILENO};
    race.command.insert(race.command.end(), open.begin(), open.end());
    if (run_to_end(race).timed_out)
      warn(fmt::format("the budget ran out before {} was timed on all; the same command goes on", name(api)));
  }
  for_each_winner([](WinnerRecord& winner, const std::optional<WinnerRecord>& race) {
    winner.vendor_us = race ? race->vendor_us : std::nullopt;
    if (race) winner.us = race->us;
  });
}

}  // namespace

void race_opencl_libraries(const OpenclLibraries& libraries, std::vector<TuneResult>& results,
                           const TunerOptions& options) {
  if (libraries.empty()) return;
  const Store store(options.store);
  const auto start = std::chrono::steady_clock::now();
  const double budget_s =
      options.budget_s.value_or(kDefaultSecondsPerShape * static_cast<double>(results.size()));
  for (const DeviceEntry& device : list_devices()) {
    for (const auto& [api, library] : libraries) {
      const std::chrono::duration<double> spent = std::chrono::steady_clock::now() - start;
      race_on(device, api, library, results, store, budget_s - spent.count());
    }
  }
}

void add_race(Command& root) {
  auto options = std::make_shared<RaceOptions>();
  root.subcommand("race", "What `tune` does for a program that calls clBLAS or CLBlast")
      .hidden()
      .option("api", "NAME", options->api, "clBLAS or CLBlast")
      .option("library", "FILE", options->library, "The program's copy of it")
      .list("problems", "KEY", options->problems, "Problems that have a winner")
      .action([options](const Common& common) { return race_command(*options, common); });
}

}  // namespace tw::cli
