#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "cli/bench.hpp"
#include "cli/output.hpp"

namespace tw::cli {
namespace {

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
    std::vector<std::string> row = {result.shape.group, describe(problem),
                                    std::string(name(verdict_of(result)))};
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
  tell(fmt::format("{}) {}\n", line, result.kernel));
}

}  // namespace

BenchOutcome bench_shapes(Handle& handle, std::span<const Shape> shapes, const BenchFlags& flags,
                          const Common& common) {
  const bool forces_kernels = flags.candidates || !flags.kernels.empty();
  const bool shows_progress = common.verbose || forces_kernels || isatty(STDERR_FILENO) != 0;
  const BenchOptions options{flags.peers, flags.kernels, flags.candidates.value_or(0),
                             flags.analysis != "check"};
  std::vector<BenchResult> results;
  const auto versions = bench(handle, shapes, options, warn, [&](const BenchResult& result) {
    results.push_back(result);
    if (!result.error.empty()) {
      warn(fmt::format("{}{}{}: {}", describe(result.shape.problem), result.kernel.empty() ? "" : " with ",
                       result.kernel, result.error));
    } else if (shows_progress && result.timing) {
      print_progress(result);
    }
  });

  std::string title = flags.untuned ? "untuned" : "shapes";
  for (const std::string& file : flags.files) title += ' ' + file;
  Json json = bench_report(handle.device().info(), results);
  json["peer_versions"] = versions;
  return {results_table(results, forces_kernels) + speedups_table(results), json, title};
}

}  // namespace tw::cli
