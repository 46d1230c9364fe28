#include <algorithm>
#include <charconv>
#include <chrono>
#include <cmath>
#include <unordered_map>

#include "cli/as_called.hpp"
#include "cli/interception.hpp"
#include "cli/output.hpp"
#include "cli/recording.hpp"
#include "cli/tune_host.hpp"
#include "cli/tune_opencl.hpp"
#include "cli/tune_progress.hpp"
#include "cli/verification.hpp"
#include "common/dropin.hpp"
#include "device/device.hpp"
#include "problem/error.hpp"
#include "problem/json.hpp"
#include "problem/text.hpp"
#include "store/store.hpp"

namespace tw::cli {
namespace {

struct TuneFlags {
  std::vector<std::string> files;
  TunerOptions tuner;
  RecordingOptions recording;
  std::string shard = "0/1";
  std::string json_path;
  bool verify = false;
  std::optional<Index> turns;
  off_t input_start = 0;  ///< Where standard input stood before the program read any.
};

std::pair<std::uint32_t, std::uint32_t> parse_shard(const std::string& text) {
  const std::vector<std::string_view> parts = split(text, '/');
  std::array<std::uint32_t, 2> numbers{};
  bool valid = parts.size() == numbers.size();
  for (std::size_t i = 0; valid && i < numbers.size(); ++i) {
    const char* const end = parts[i].data() + parts[i].size();
    const auto result = std::from_chars(parts[i].data(), end, numbers[i]);
    valid = result.ec == std::errc() && result.ptr == end;
  }
  require(valid && numbers[0] < numbers[1], "--shard is '{}', but must read I/N, with I from 0 to N - 1",
          text);
  return {numbers[0], numbers[1]};
}

void require_seconds(const std::optional<double>& seconds, std::string_view flag) {
  if (seconds)
    require(*seconds > 0 && *seconds <= 1e9, "{} is {}, but must be a positive number of seconds", flag,
            *seconds);
}

std::string_view status_of(const TuneResult& result) {
  if (result.winner) return "tuned";
  if (result.error) return "failed";
  return is_empty(result.shape.problem) ? "empty" : "unfinished";
}

/// A piece of a call is timed without its copies, so beside the vendor's time it would promise
/// what `run` cannot keep.
void hide_vendor_of_pieces(std::vector<TuneResult>& results) {
  for (TuneResult& result : results) {
    if (result.winner && is_piece_of_call(result.shape)) result.winner->vendor_us.reset();
  }
}

std::string tune_table(const std::vector<TuneResult>& results) {
  const auto ratio = [](std::optional<double> other_us, double us) {
    return other_us ? fmt::format("{:.2f}x", *other_us / us) : "-";
  };
  std::string text;
  for (auto result = results.begin(); result != results.end();) {
    const std::string& device = result->device;
    Table table({"problem", "before us", "after us", "speed-up", "vendor us", "vs vendor", "kernel"});
    for (; result != results.end() && result->device == device; ++result) {
      const std::string problem = describe(result->shape.problem);
      if (const auto& w = result->winner) {
        table.add({problem, format_time(w->untuned_us), format_time(w->us), ratio(w->untuned_us, w->us),
                   format_time(w->vendor_us), ratio(w->vendor_us, w->us), w->candidate});
      } else {
        const std::string cause = result->error.value_or(std::string(status_of(*result)));
        table.add({problem, "-", "-", "-", "-", "-", "(" + cause.substr(0, cause.find('\n')) + ")"});
      }
    }
    text += device + '\n' + table.text();
  }
  return text;
}

Json tune_json(const std::vector<TuneResult>& results, const std::string& device, const std::string& store) {
  const auto or_null = [](const auto& value) { return value ? Json(*value) : Json(); };
  Json rows = Json::array();
  for (const TuneResult& result : results) {
    const std::optional<WinnerRecord>& winner = result.winner;
    Json row = {{"group", result.shape.group}};
    row.update(to_json(result.shape.problem));
    row.update({{"device", result.device},
                {"status", status_of(result)},
                {"kernel", winner ? Json(winner->candidate) : Json()},
                {"before_us", winner ? or_null(winner->untuned_us) : Json()},
                {"us", winner ? Json(winner->us) : Json()},
                {"vendor_us", winner ? or_null(winner->vendor_us) : Json()},
                {"measured", result.measured},
                {"error", or_null(result.error)}});
    rows.push_back(std::move(row));
  }
  return {{"device", device}, {"store", store}, {"results", std::move(rows)}};
}

std::vector<TuneResult> tune_job(const TuningJob& job, const TunerOptions& options, bool verbose) {
  TuneProgress progress(verbose);
  Tuner tuner(options, progress, Interruption::flag());
  warn(fmt::format("tuning {} on {} into {}", counted(std::ssize(job.shapes), "problem"), tuner.device_name(),
                   options.store));
  const Interruption interruption;
  const std::jthread bar = progress.follow(tuner);
  return tuner.tune(job.shapes);
}

std::vector<TuneResult> tune_jobs(const std::vector<TuningJob>& jobs, TunerOptions options, bool verbose) {
  const auto start = std::chrono::steady_clock::now();
  const std::optional<double> budget_s = options.budget_s;
  double open_weight = 0;
  for (const TuningJob& job : jobs) open_weight += job.weight;

  std::vector<TuneResult> results;
  for (std::size_t i = 0; i < jobs.size(); ++i) {
    options.devices = jobs[i].devices;
    if (budget_s) {
      // As among shapes: half is split evenly, and half follows the time.
      const double share = (1.0 / (jobs.size() - i) + jobs[i].weight / open_weight) / 2;
      const std::chrono::duration<double> spent = std::chrono::steady_clock::now() - start;
      options.budget_s = std::max(*budget_s - spent.count(), 0.0) * share;
    }
    std::ranges::move(tune_job(jobs[i], options, verbose), std::back_inserter(results));
    open_weight -= jobs[i].weight;
  }
  return results;
}

/// What a problem takes if the program keeps to its own library. A tile of a host call has its share of the
/// BLAS's time, by its work.
Rival rival_in(const Recording& work) {
  if (dropin::forwarding() == dropin::Forwarding::never) return {};
  std::unordered_map<Problem, std::string, ProblemHash> libraries;
  for (const TuningJob& job : work.jobs) {
    for (const Shape& shape : job.shapes) libraries.try_emplace(shape.problem, shape.group);
  }
  return
      [&work, libraries](const Problem& problem, std::optional<double> vendor_us) -> std::optional<double> {
        if (problem.batch_invariant) return std::nullopt;
        const std::string& library = libraries.at(problem);
        if (library != name(dropin::Api::blas)) return library.starts_with("cu") ? vendor_us : std::nullopt;
        // The slowest rate, so that no tile is given up that some call could gain by.
        double us_per_flop = 0;
        for (const dropin::HostTime& time : work.host_times) {
          if (time.problem.type == problem.type)
            us_per_flop = std::max(us_per_flop, time.us / flops_of(time.problem));
        }
        return us_per_flop * flops_of(problem);
      };
}

/// `run` looks at the store's winners before it starts a program. Renewing stale ones is not counted, as only
/// the first run after an upgrade does that.
double start_of_run_us(const std::string& store) {
  const PrivateFolder folder;
  return run_to_end({.command = {"/proc/self/exe", "refresh", folder.path() / "nvrtc", "--store", store,
                                 "--skip-stale"},
                     .output = STDERR_FILENO,
                     .role = "the check of the store's kernels"})
      .us;
}

/// Ends the report on a program, and returns the exit status.
int give_verdict(Forecast forecast, const TuneFlags& flags, const Common& common, Json& json,
                 std::string& text) {
  const bool can_go_on = !Interruption::flag();
  if (can_go_on && forecast.gain_us() > 0) forecast.start_us = start_of_run_us(flags.tuner.store);
  json["verdict"] = forecast_json(forecast);
  text += forecast_text(forecast);
  if (!flags.verify || !can_go_on) return kDone;

  const Verification verification =
      verify(forecast, flags.turns.value_or(kDefaultTurns), common, flags.tuner.store, flags.input_start);
  json["verdict"]["verified"] = verification_json(verification);
  text += verification_text(verification);
  return verification.has_failed ? kFailed : kDone;
}

int tune_and_report(const Recording& work, const TuneFlags& flags, const Common& common) {
  constexpr double kRaceShare = 0.25;  // for timing the winners beside the program's own library
  TunerOptions kernels = flags.tuner;
  if (!common.program.empty()) kernels.rival_us = rival_in(work);
  TunerOptions host = flags.tuner;
  host.devices = common.devices;
  const std::array races = {
      !work.host_times.empty(), !work.torch_calls.empty(), !work.opencl_libraries.empty(),
      std::ranges::any_of(work.sightings, [](const auto& seen) { return seen.triangles.calls > 0; })};
  if (const auto kinds = std::ranges::count(races, true); kernels.budget_s && kinds > 0) {
    *kernels.budget_s *= 1 - kRaceShare;
    *host.budget_s *= kRaceShare / static_cast<double>(kinds);
  }
  std::vector<TuneResult> results = tune_jobs(work.jobs, kernels, common.verbose);
  std::vector<HostResult> host_results = measure_host_calls(work.host_times, host);
  std::ranges::move(measure_torch_calls(work.torch_calls, host), std::back_inserter(host_results));
  race_opencl_libraries(work.opencl_libraries, results, host);

  if (!common.program.empty()) hide_vendor_of_pieces(results);
  const std::vector<std::string>& devices = work.jobs.back().devices;
  Json json =
      tune_json(results, resolve_device(devices.empty() ? "" : devices.front()).info.name, kernels.store);

  Index unfinished = std::ranges::count(results, "unfinished", status_of);
  Index failed = std::ranges::count(results, "failed", status_of);
  for (const HostResult& result : host_results) {
    if (!result.us) ++(result.error ? failed : unfinished);
  }
  if (unfinished > 0) {
    warn(fmt::format("{} with {} of {} problems not tuned; the same command goes on from here",
                     Interruption::flag() ? "interrupted" : "the budget ran out", unfinished,
                     results.size() + host_results.size()));
  }

  int status = failed > 0 ? kFailed : kDone;
  std::string text = tune_table(results) + host_table(host_results);
  if (!common.program.empty()) {
    json["host_calls"] = host_json(host_results);
    text = common.verbose ? text + '\n' : "";
    const std::vector<WinnerRecord> as_called = time_as_called(results, work.sightings, host);
    const Forecast forecast{work.run, prospects_of(results, host_results, work.sightings, as_called)};
    status = std::max(status, give_verdict(forecast, flags, common, json, text));
  }
  report(text, json, flags.json_path);
  Interruption::pass_on();
  return status;
}

int tune_command(TuneFlags flags, const Common& common) {
  TunerOptions& options = flags.tuner;
  const RecordingOptions& recording = flags.recording;
  require(flags.files.empty() != common.program.empty(),
          "tune needs either files of shapes or -- PROGRAM...");
  require(flags.files.empty() || (!recording.seconds && !recording.top && recording.shapes_path.empty() &&
                                  !recording.batch_invariant && !flags.verify),
          "--record-for, --top, --save-shapes, --batch-invariant and --verify go with -- PROGRAM...");
  require(!flags.verify || !recording.batch_invariant,
          "--verify withdraws wins, which --batch-invariant does not depend on");
  require(!flags.verify || !recording.seconds,
          "--verify times whole runs, so it cannot go with --record-for; give the program a shorter job");
  require(!flags.verify || !environment("TILEWRIGHT_FORWARD"),
          "--verify needs TILEWRIGHT_FORWARD to be unset");
  require(flags.verify || !flags.turns, "--turns goes with --verify");
  require(flags.turns.value_or(kDefaultTurns) >= 3, "--turns must be 3 or more");
  require(recording.top.value_or(1) >= 1, "--top must be 1 or more");
  require_seconds(recording.seconds, "--record-for");
  require_seconds(options.budget_s, "--budget");
  require_seconds(options.time_limit_s, "--time-limit");
  const Index candidates = options.candidates.value_or(1);
  require(candidates >= 1 && candidates <= 1'000'000, "--candidates is {}, but must be from 1 to a million",
          candidates);
  const auto [shard, shards] = parse_shard(flags.shard);
  options.store = store_path(common.store);
  require(!options.store.empty(), "tune needs a store to keep its results in");

  require(flags.files.empty() || !is_program(flags.files.front()),
          "{0} is a program, not a file of shapes; it goes after two dashes: tilewright tune -- {0} ...",
          flags.files.empty() ? "" : flags.files.front());

  Recording work;
  if (common.program.empty()) {
    work.jobs = {{read_shapes(flags.files, warn), common.devices}};
  } else {
    Store(options.store).require_writable();
    flags.input_start = lseek(STDIN_FILENO, 0, SEEK_CUR);
    work = record_program(flags.recording, common, flags.json_path);
    if (work.jobs.empty()) return work.status;
  }
  for (TuningJob& job : work.jobs) job.shapes = shard_of(job.shapes, shard, shards);
  return std::max(tune_and_report(work, flags, common), work.status);
}

}  // namespace

void add_tune(Command& root) {
  auto flags = std::make_shared<TuneFlags>();
  root.subcommand("tune", "Find, check and keep the fastest kernel for each shape")
      .inputs(flags->files, "Shapes in any supported format; - is standard input")
      .option("--budget", "SECONDS", flags->tuner.budget_s,
              fmt::format("The time for everything (default: at most {} s a shape)", kDefaultSecondsPerShape))
      .option("--candidates", "N", flags->tuner.candidates,
              fmt::format("How many to try for each shape (default: {}, and more within a --budget)",
                          kDefaultCandidates))
      .option("--shard", "I/N", flags->shard, "Tune every Nth shape, from the Ith; I counts from 0")
      .option("--time-limit", "SECONDS", flags->tuner.time_limit_s,
              "When a candidate counts as hung (default: 10 s, and more for large problems)")
      .takes_program()
      .option("--record-for", "SECONDS", flags->recording.seconds,
              "End the program after this long, and tune what it has called")
      .option("--top", "N", flags->recording.top,
              fmt::format("Tune at most so many of the program's problems, the costliest (default: {})",
                          kDefaultTop))
      .output("--save-shapes", flags->recording.shapes_path,
              "Also write all of the program's problems as CSV")
      .flag("--batch-invariant", flags->recording.batch_invariant,
            "Tune the program's products for `run --batch-invariant`")
      .flag("--verify", flags->verify,
            "Then run the program again, in turns with and without, and withdraw wins that do not hold")
      .option("--turns", "N", flags->turns,
              fmt::format("How often --verify runs the program each way (default: {})", kDefaultTurns))
      .json(flags->json_path)
      .examples(
          "tilewright tune --record-for 60 --budget 600 -- python train.py\n"
          "tilewright tune --verify -- ./solver input.dat\n"
          "tilewright tune shapes.csv\n"
          "tilewright tune shapes.csv --budget 600 --device cuda:0 --device cuda:1\n"
          "tilewright tune shapes.csv --shard 2/8 --store shard-2.db")
      .action([flags](const Common& common) { return tune_command(*flags, common); });
}

}  // namespace tw::cli
