#include <algorithm>
#include <fstream>

#include "cli/interception.hpp"
#include "cli/output.hpp"
#include "cli/tune_progress.hpp"
#include "common/dropin.hpp"
#include "common/shortcut.hpp"
#include "device/backends.hpp"
#include "problem/error.hpp"
#include "problem/invariance.hpp"
#include "problem/json.hpp"
#include "store/store.hpp"

namespace tw::cli {
namespace {

using dropin::Api;
using dropin::Verdict;

/// One device of each kind that has winners.
std::vector<std::string> tuned_devices(const std::vector<WinnerRecord>& winners) {
  std::map<std::string, std::string> by_kind;
  for (const DeviceEntry& device : list_devices()) {
    if (std::ranges::count(winners, device.info.kind(), &WinnerRecord::device) > 0)
      by_kind.try_emplace(device.info.kind(), device.id);
  }
  std::vector<std::string> ids;
  ids.reserve(by_kind.size());
  for (const auto& entry : by_kind) ids.push_back(entry.second);
  return ids;
}

/// The hidden command. It writes the path of the NVRTC that the store's CUDA kernels now belong to.
int refresh_command(const std::string& nvrtc_file, StaleWinners stale, const Common& common) {
  for (const std::string& id : common.devices) resolve_device(id);
  const Store store(store_path(common.store));
  const TunerOptions options{.devices = tuned_devices(store.winners()), .store = store.path()};
  if (options.devices.empty()) return kDone;
  if (options.devices.front().starts_with("cuda")) write_file(nvrtc_file, cuda::nvrtc_path());

  TuneProgress progress(common.verbose);
  Tuner tuner(options, progress, Interruption::flag());
  const Interruption interruption;
  const RefreshResult result = tuner.refresh(stale);
  if (result.renewed + result.dropped > 0) {
    warn(fmt::format("rebuilt and checked {}; {} failed and will not be used",
                     counted(result.renewed + result.dropped, "stale kernel"), result.dropped));
  }
  Interruption::pass_on();
  return kDone;
}

bool has_winners(const std::string& store) {
  try {
    return !Store(store).winners().empty();
  } catch (const Error&) {
    return false;  // the drop-ins say what is wrong with it, if they need it
  }
}

/// In a process of its own, so that no driver's threads, signal handlers or memory last while the program
/// runs.
Ending refresh_in_child(Interception& interception, const Common& common) {
  const std::string store = store_path(common.store);
  if (common.devices.empty() && !has_winners(store)) return {};
  const std::string nvrtc_file = interception.folder() / "nvrtc";
  Program refresh{.command = {"/proc/self/exe", "refresh", nvrtc_file, "--store", store},
                  .output = STDERR_FILENO,
                  .role = "the check of the store's kernels"};
  if (!common.devices.empty()) refresh.command.insert(refresh.command.end(), {"--device", common.device()});
  const Ending ending = run_to_end(refresh);

  // The program may bring another release of NVRTC, under which no stored kernel would be found.
  std::ifstream file(nvrtc_file);
  if (std::string path; std::getline(file, path))
    interception.program().variables[cuda::kNvrtcVariable] = path;
  return ending;
}

/// The program has ended, so a driver may now start here.
std::string why_no_device(const Common& common) {
  try {
    resolve_device(common.devices.empty() ? "" : common.devices.front());
  } catch (const Error& error) {
    return fmt::format("no usable device: {}", error.what());
  }
  return "the program could not use a device that `tilewright devices` lists; TILEWRIGHT_LOG=calls.jsonl "
         "records why";
}

std::string saving_text(const dropin::Tally& tally, const Ending& ending) {
  const bool is_all_on_host = std::ranges::all_of(tally.problems(), [](const auto& one) {
    return one.api == Api::blas || (one.api == Api::pytorch && one.device == dropin::kUsualDevice);
  });
  return fmt::format("the program took {}; by the times from tuning, the calls taken saved about {}{}",
                     format_duration(ending.us), format_duration(tally.saved_us()),
                     is_all_on_host ? "" : " of the device's time, not counting replays of graphs");
}

void summarize(const Interception& interception, const Ending& ending, const Common& common,
               const std::string& json_path) {
  Table table({"calls", "library", "outcome"});
  Json rows = Json::array();
  Index all = 0;
  Index taken = 0;
  Index refused = 0;
  Index untuned = 0;
  bool lacked_device = false;
  for (const auto& [api, verdict, cause, calls] : interception.tally().calls_by_cause()) {
    const bool is_ours = verdict == Verdict::taken;
    all += calls;
    taken += is_ours ? calls : 0;
    refused += verdict == Verdict::refused ? calls : 0;
    untuned += verdict == Verdict::not_tuned ? calls : 0;
    lacked_device |= verdict == Verdict::no_device;
    table.add({std::to_string(calls), std::string(name(api)),
               fmt::format("{}{}{}{}", is_ours || verdict == Verdict::refused ? "" : "forwarded: ",
                           name(verdict), cause.empty() ? "" : ": ", cause)});
    rows.push_back({{"library", name(api)},
                    {"taken", is_ours},
                    {"reason", is_ours ? Json() : Json(name(verdict))},
                    {"cause", cause.empty() ? Json() : Json(cause)},
                    {"calls", calls}});
  }
  if (all == 0) {
    warn(interception.why_no_calls(ending));
  } else {
    warn(fmt::format("{} taken, {} forwarded{}", counted(taken, "call"), all - taken - refused,
                     refused > 0 ? fmt::format(", {} failed", refused) : ""));
    tell(table.text());
  }
  const bool is_partial =
      interception.tally().has_shortcuts() && interception.tally().calls(Api::blas, Verdict::too_small) > 0;
  if (is_partial) {
    warn(fmt::format("after a caller's first {} calls of a routine, its tiny ones were forwarded uncounted",
                     dropin::kCallsBeforeShortcut));
  }
  if (interception.tally().saved_us() > 0) warn(saving_text(interception.tally(), ending));
  if (untuned > 0) warn("`tilewright tune -- PROGRAM` tunes the calls that are not tuned");
  if (lacked_device) warn(why_no_device(common));
  report("",
         {{"status", ending.status},
          {"program_us", ending.us},
          {"saved_us", interception.tally().saved_us()},
          {"taken", taken},
          {"forwarded", all - taken - refused},
          {"failed", refused},
          {"all_counted", !is_partial},
          {"results", rows}},
         json_path);
}

int run_command(const std::string& json_path, bool batch_invariant, const Common& common) {
  require(!common.program.empty(), "name a program: tilewright run -- PROGRAM...");
  require(!batch_invariant || dropin::forwarding() != dropin::Forwarding::always,
          "--batch-invariant forwards no product, so it cannot go with TILEWRIGHT_FORWARD=always");
  Interception interception(common, json_path);
  if (batch_invariant) interception.program().variables[kInvarianceVariable] = "1";
  const Ending refresh = refresh_in_child(interception, common);
  if (refresh.signal != 0) return 128 + refresh.signal;
  if (refresh.status == kBadUsage) return kBadUsage;
  if (refresh.status != kDone)
    warn("the store could not be brought up to date; starting the program all the same");

  const Ending ending = run_to_end(interception.program());
  summarize(interception, ending, common, json_path);
  return ending.status;
}

}  // namespace

void add_run(Command& root) {
  auto json_path = std::make_shared<std::string>();
  auto batch_invariant = std::make_shared<bool>();
  root.subcommand("run", "Run an unmodified program on the tuned kernels")
      .takes_program()
      .flag("--batch-invariant", *batch_invariant,
            "Give a product's column the same bits whatever n and the batch are, and forward no product")
      .json(*json_path)
      .examples(
          "tilewright run -- python train.py\n"
          "tilewright run --store tuned.db -- torchrun --nproc-per-node 8 train.py\n"
          "tilewright run --batch-invariant -- python serve.py\n"
          "TILEWRIGHT_LOG=calls.jsonl tilewright run -- ./solver input.dat")
      .action([json_path, batch_invariant](const Common& common) {
        return run_command(*json_path, *batch_invariant, common);
      });

  auto nvrtc_file = std::make_shared<std::string>();
  auto skips_stale = std::make_shared<bool>();
  root.subcommand("refresh", "What `run` does before it starts the program")
      .hidden()
      .option("file", "FILE", *nvrtc_file, "Receives the path of NVRTC")
      .flag("--skip-stale", *skips_stale, "Only look at the winners")
      .action([nvrtc_file, skips_stale](const Common& common) {
        return refresh_command(*nvrtc_file, *skips_stale ? StaleWinners::skipped : StaleWinners::renewed,
                               common);
      });
}

}  // namespace tw::cli
