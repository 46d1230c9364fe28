#include <algorithm>
#include <charconv>
#include <cmath>

#include "cli/command.hpp"
#include "cli/output.hpp"
#include "cli/tune_progress.hpp"
#include "problem/error.hpp"
#include "problem/json.hpp"
#include "problem/text.hpp"
#include "store/store_file.hpp"

namespace tw::cli {
namespace {

struct TuneFlags {
  std::vector<std::string> files;
  TunerOptions tuner;
  std::string shard = "0/1";
  std::string json_path;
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

int tune_shapes(const std::vector<Shape>& shapes, const TunerOptions& options, const std::string& json_path,
                bool verbose) {
  TuneProgress progress(verbose);
  std::vector<TuneResult> results;
  std::string device;
  {
    Tuner tuner(options, progress, Interruption::flag());
    device = tuner.device_name();
    warn(fmt::format("tuning {} problem{} on {} into {}", shapes.size(), shapes.size() == 1 ? "" : "s",
                     device, options.store));
    const Interruption interruption;
    const std::jthread bar = progress.follow(tuner);
    results = tuner.tune(shapes);
  }
  report(tune_table(results), tune_json(results, device, options.store), json_path);

  if (const Index unfinished = std::ranges::count(results, "unfinished", status_of); unfinished > 0) {
    warn(fmt::format("{} with {} of {} problems not tuned; the same command goes on from here",
                     Interruption::flag() ? "interrupted" : "the budget ran out", unfinished,
                     results.size()));
  }
  Interruption::pass_on();
  return std::ranges::count(results, "failed", status_of) > 0 ? kFailed : kDone;
}

int tune_command(TuneFlags flags, const Common& common) {
  TunerOptions& options = flags.tuner;
  require(!flags.files.empty(), "tune needs a file of shapes");
  require_seconds(options.budget_s, "--budget");
  require_seconds(options.time_limit_s, "--time-limit");
  const Index candidates = options.candidates.value_or(1);
  require(candidates >= 1 && candidates <= 1'000'000, "--candidates is {}, but must be from 1 to a million",
          candidates);
  const auto [shard, shards] = parse_shard(flags.shard);
  options.devices = common.devices;
  options.store = store_path(common.store);
  require(!options.store.empty(), "tune needs a store to keep its results in");
  return tune_shapes(shard_of(read_shapes(flags.files, warn), shard, shards), options, flags.json_path,
                     common.verbose);
}

}  // namespace

void add_tune(Command& root) {
  auto flags = std::make_shared<TuneFlags>();
  root.subcommand("tune", "Find, check and keep the fastest kernel for each shape")
      .list("files", "FILE", flags->files, "Shapes in any supported format; - is standard input")
      .option("--budget", "SECONDS", flags->tuner.budget_s,
              fmt::format("The time for everything (default: at most {} s a shape)", kDefaultSecondsPerShape))
      .option("--candidates", "N", flags->tuner.candidates,
              fmt::format("How many to try for each shape (default: {}, and more within a --budget)",
                          kDefaultCandidates))
      .option("--shard", "I/N", flags->shard, "Tune every Nth shape, from the Ith; I counts from 0")
      .option("--time-limit", "SECONDS", flags->tuner.time_limit_s,
              "When a candidate counts as hung (default: 10 s, and more for large problems)")
      .json(flags->json_path)
      .examples(
          "tilewright tune shapes.csv\n"
          "tilewright tune shapes.csv --budget 600 --device cuda:0 --device cuda:1\n"
          "tilewright tune shapes.csv --shard 2/8 --store shard-2.db")
      .action([flags](const Common& common) { return tune_command(*flags, common); });
}

}  // namespace tw::cli
