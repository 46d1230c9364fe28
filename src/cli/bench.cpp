#include "bench/bench.hpp"

#include <unistd.h>

#include <algorithm>

#include "bench/report.hpp"
#include "cli/command.hpp"
#include "cli/output.hpp"
#include "problem/error.hpp"

namespace tw::cli {
namespace {

struct BenchFlags {
  std::vector<std::string> files;
  BenchOptions options;
  std::optional<Index> candidates;
  bool untuned = false;
  std::string json_path;

  bool forces_kernels() const { return candidates || !options.kernels.empty(); }
};

std::string verdict_of(const BenchResult& result) {
  if (result.correct) return *result.correct ? "ok" : "WRONG";
  return result.skipped ? "skipped" : "FAILED";
}

std::string results_table(std::span<const BenchResult> results, bool with_estimates) {
  std::vector<std::string> peers;
  for (const BenchResult& result : results) {
    for (const auto& [peer, timing] : result.peers) {
      if (std::ranges::find(peers, peer) == peers.end()) peers.push_back(peer);
    }
  }
  std::vector<std::string> header = {"group", "problem", "check", "us", "spread", "GFLOP/s", "GB/s"};
  for (const std::string& peer : peers) header.insert(header.end(), {peer + " us", "speed-up"});
  header.insert(header.end(), {with_estimates ? "model us" : "source", "kernel"});

  Table table(header);
  for (const BenchResult& result : results) {
    const Problem& problem = result.shape.problem;
    std::vector<std::string> row = {result.shape.group, describe(problem), verdict_of(result)};
    if (const std::optional<Timing> timing = result.timing) {
      row.insert(row.end(), {fmt::format("{:.1f}", timing->us), fmt::format("{:.1f}%", 100 * timing->spread),
                             fmt::format("{:.1f}", flops_of(problem) / timing->us / 1e3),
                             fmt::format("{:.1f}", bytes_of(problem) / timing->us / 1e3)});
      for (const std::string& peer : peers) {
        const auto found = std::ranges::find(result.peers, peer, &std::pair<std::string, Timing>::first);
        const bool ran = found != result.peers.end();
        row.push_back(ran ? fmt::format("{:.1f}", found->second.us) : "-");
        row.push_back(ran ? fmt::format("{:.2f}", found->second.us / timing->us) : "-");
      }
    }
    row.resize(header.size() - 2, "-");
    if (!result.kernel.empty()) {
      row.push_back(with_estimates ? fmt::format("{:.1f}", result.estimated_us)
                                   : std::string(name(result.source)));
      row.push_back(result.kernel);
    }
    table.add(std::move(row));
  }
  return table.text();
}

std::string speedups_table(std::span<const BenchResult> results) {
  const std::vector<Speedup> speedups = speedups_of(results);
  if (speedups.empty()) return "";
  Table table({"group", "against", "rows", "speed-up (geometric mean)", "worst", "best"});
  for (const Speedup& speedup : speedups) {
    table.add({speedup.group, speedup.peer, std::to_string(speedup.rows), fmt::format("{:.2f}", speedup.mean),
               fmt::format("{:.2f}", speedup.least), fmt::format("{:.2f}", speedup.most)});
  }
  return '\n' + table.text();
}

/// A whole line for each result, so that a run that is cut short has told all that it measured.
void print_progress(const BenchResult& result) {
  std::string line = fmt::format("{}: {:.2f} us (model {:.2f}", describe(result.shape.problem),
                                 result.timing->us, result.estimated_us);
  for (const auto& [peer, timing] : result.peers) line += fmt::format(", {} {:.2f}", peer, timing.us);
  fmt::print(stderr, "{}) {}\n", line, result.kernel);
}

int bench_shapes(BenchFlags& flags, const Common& common) {
  require(!flags.files.empty(), "bench needs a shape FILE");
  require(flags.candidates.value_or(1) > 0, "--candidates must be 1 or more");
  flags.options.candidates = flags.candidates.value_or(0);
  const std::vector<Shape> shapes = read_shapes(flags.files, warn);
  const std::shared_ptr<Catalog> catalog = open_catalog(common.store);
  Handle handle(open_device(common.device()), flags.untuned ? without_winners(catalog) : catalog);
  const DeviceInfo& device = handle.device().info();

  const bool shows_progress = common.verbose || flags.forces_kernels() || isatty(STDERR_FILENO) != 0;
  std::vector<BenchResult> results;
  bench(handle, shapes, flags.options, warn, [&](const BenchResult& result) {
    results.push_back(result);
    if (!result.error.empty()) {
      warn(fmt::format("{}{}{}: {}", describe(result.shape.problem), result.kernel.empty() ? "" : " with ",
                       result.kernel, result.error));
    } else if (shows_progress) {
      print_progress(result);
    }
  });

  report(fmt::format("device: {}\n{}{}", device.name, results_table(results, flags.forces_kernels()),
                     speedups_table(results)),
         bench_report(device, results), flags.json_path);
  const auto failed = [](const BenchResult& result) { return !result.error.empty() && !result.skipped; };
  const bool none_ran = !results.empty() && std::ranges::all_of(results, &BenchResult::skipped);
  return none_ran || std::ranges::any_of(results, failed) ? kFailed : kDone;
}

}  // namespace

void add_bench(Command& root) {
  auto flags = std::make_shared<BenchFlags>();
  root.subcommand("bench", "Check and time the kernels that shapes get; it never tunes")
      .list("files", "FILE", flags->files, "Shapes in any supported format; - is standard input")
      .list("--against", "PEER", flags->options.peers, "Also time cublas, clblast or cblas")
      .flag("--untuned", flags->untuned, "Ignore tuned entries")
      .repeated("--kernel", "KERNEL", flags->options.kernels,
                "Run this kernel, or this family's best; repeatable")
      .option("--candidates", "N", flags->candidates, "Run the cost model's N best (of each --kernel family)")
      .json(flags->json_path)
      .examples(
          "tilewright bench shapes.csv --against cublas\n"
          "tilewright bench shapes.csv --kernel tiled --candidates 5 --json -")
      .action([flags](const Common& common) { return bench_shapes(*flags, common); });
}

}  // namespace tw::cli
