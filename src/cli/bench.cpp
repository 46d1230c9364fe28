#include "cli/bench.hpp"

#include <algorithm>

#include "cli/output.hpp"
#include "problem/error.hpp"

namespace tw::cli {
namespace {

void check_bench_flags(const BenchFlags& f) {
  const int modes = int{f.workloads} + int{f.runs} + int{f.show} + int{f.compare};
  require(modes <= 1, "choose one of --workloads, --runs, --show and --compare");
  const bool shapes = modes == 0;
  require(!shapes || !f.files.empty(), "bench needs a shape FILE, or --workloads");
  require(!(f.workloads || f.runs) || f.files.empty(),
          "--workloads and --runs take no FILE; --workload NAME chooses a workload");
  require(shapes || (f.peers.empty() && f.kernels.empty() && !f.candidates && !f.untuned),
          "--against, --kernel, --candidates and --untuned are for shape files");
  require(f.workloads ||
              (f.names.empty() && f.implementations.empty() && f.folders.empty() && f.sizes.empty() &&
               f.types.empty() && !f.repeats && !f.timeout && f.wrapper.empty() && f.analysis != "hotspots"),
          "--workload, --implementation, --workload-dir, --size, --type, --repeats, --timeout, --wrap and "
          "hotspots "
          "need --workloads");
  require(f.compare || (!f.threshold && !f.fail_if_slower),
          "--threshold and --fail-if-slower need --compare");
  require(!(f.runs || f.compare) || f.html_path.empty(), "--html is for shapes, --workloads and --show");
  require(!f.show || !f.html_path.empty() || !f.json_path.empty(), "--show needs --html FILE or --json FILE");
  require(f.html_path != "-" || f.json_path != "-", "--html and --json cannot both go to standard output");
  require(
      f.analysis == "check" || f.analysis == "time" || f.analysis == "hotspots" || f.analysis == "roofline",
      "--analysis is '{}', but must be check, time, hotspots or roofline", f.analysis);
  require(f.candidates.value_or(1) > 0 && f.repeats.value_or(1) > 0 && f.timeout.value_or(1) > 0,
          "--candidates, --repeats and --timeout must be above 0");
  require(f.threshold.value_or(0) >= 0, "--threshold must be 0 or more");
}

std::string roofline_table(const Json& report) {
  std::string text = fmt::format("\nceilings: {:.1f} GB/s", report["ceilings"]["gb_s"].get<double>());
  for (const auto& ceiling : report["ceilings"]["gflop_s"].items())
    text += fmt::format(", {} {:.1f} GFLOP/s", ceiling.key(), ceiling.value().get<double>());
  Table table({"what", "operations/byte", "bound", "of ceiling"});
  for (const Json& row : report["results"]) {
    if (!row.contains("bound")) continue;
    const auto word = [&](const char* key) { return row.value(key, ""); };
    table.add({row.contains("problem") ? word("problem")
                                       : fmt::format("{} {} {} {}", word("workload"), word("implementation"),
                                                     word("size"), word("type")),
               fmt::format("{:.2f}", row["flops"].get<double>() / row["bytes"].get<double>()), word("bound"),
               fmt::format("{:.1f}%", 100 * row["roofline_share"].get<double>())});
  }
  return text + '\n' + table.text();
}

int bench_status(const Json& results) {
  const auto count = [&](const char* status) {
    return std::count_if(results.begin(), results.end(),
                         [&](const Json& row) { return row["status"] == status; });
  };
  const bool all_well = count("ok") + count("skipped") == std::ssize(results);
  return all_well && (count("ok") > 0 || results.empty()) ? kDone : kFailed;
}

int run_bench(const BenchFlags& flags, const Common& common) {
  check_bench_flags(flags);
  if (flags.runs) return list_bench_runs(flags, common);
  if (flags.show) return show_bench_run(flags, common);
  if (flags.compare) return compare_bench_runs(flags, common);

  const std::vector<Shape> shapes = flags.workloads ? std::vector<Shape>() : read_shapes(flags.files, warn);
  const std::shared_ptr<Catalog> catalog = open_catalog(common.store);
  Handle handle(open_device(common.device()),
                flags.untuned ? std::make_shared<WithoutWinners>(catalog) : catalog);
  const DeviceInfo& device = handle.device().info();
  BenchOutcome outcome =
      flags.workloads ? bench_workloads(device, flags, common) : bench_shapes(handle, shapes, flags, common);
  if (flags.analysis == "roofline" || !flags.html_path.empty()) {
    try {
      add_roofline(handle, outcome.report);
      if (flags.analysis == "roofline") outcome.text += roofline_table(outcome.report);
    } catch (const Error& error) {
      warn(fmt::format("there is no roofline: {}", error.what()));
    }
  }

  // A profiler's times would spoil later comparisons.
  if (flags.analysis != "check" && flags.analysis != "hotspots" && flags.wrapper.empty())
    keep_bench_run(device, outcome, common);
  const std::string text = fmt::format("device: {}\n{}", device.name, outcome.text);
  if (flags.html_path == "-") tell(text);
  if (!flags.html_path.empty()) write_file(flags.html_path, report_page(outcome.report));
  report(flags.html_path == "-" ? "" : text, outcome.report, flags.json_path);
  return bench_status(outcome.report["results"]);
}

}  // namespace

void add_bench(Command& root) {
  auto flags = std::make_shared<BenchFlags>();
  root.subcommand("bench", "Check and time shapes or workloads; it never tunes")
      .inputs(flags->files, "Shapes in any supported format; - is standard input")
      .list("--against", "PEER", flags->peers, "Also time cublas, cusolver, clblas, clblast, cblas or lapack")
      .flag("--untuned", flags->untuned, "Ignore tuned entries")
      .repeated("--kernel", "KERNEL", flags->kernels, "Run this kernel, or this family's best; repeatable")
      .option("--candidates", "N", flags->candidates, "Run the cost model's N best (of each --kernel family)")
      .option("--analysis", "KIND", flags->analysis,
              "check, time (the default), roofline, or for workloads hotspots")
      .json(flags->json_path)
      .report("--html", flags->html_path, "Write the report as one page, with a roofline")
      .flag("--workloads", flags->workloads, "Run workloads, not shapes")
      .list("--workload", "NAME", flags->names, "Only these workloads")
      .list("--implementation", "NAME", flags->implementations, "Only these implementations")
      .repeated("--workload-dir", "DIR", flags->folders,
                "Add your own workloads or implementations; repeatable")
      .list("--size", "SIZE", flags->sizes, "S (the default), M or L")
      .list("--type", "TYPE", flags->types, "f32 (the default) or f64")
      .option("--repeats", "N", flags->repeats, "Timed runs of a workload (default: 10)")
      .option("--timeout", "SECONDS", flags->timeout, "For each of a workload's commands (default: 600)")
      .option("--wrap", "COMMAND", flags->wrapper, "Run each implementation under this shell command")
      .flag("--runs", flags->runs, "List the runs in the store")
      .flag("--show", flags->show,
            "Write a run, a number or a JSON file (default: the last), to --html or --json")
      .flag("--compare", flags->compare,
            "Compare two runs, each a number or a JSON file (default: the last two)")
      .option("--threshold", "PERCENT", flags->threshold, "The least change that counts (default: 2)")
      .flag("--fail-if-slower", flags->fail_if_slower, "Exit with 1 if anything is slower or broken")
      .examples(
          "tilewright bench shapes.csv --against cublas --html report.html\n"
          "tilewright bench shapes.csv --kernel tiled --candidates 5 --json -\n"
          "tilewright bench --workloads --workload kmeans,pca --size M --type f32,f64\n"
          "tilewright bench --show results.json --html report.html\n"
          "tilewright bench --compare baseline.json 12 --fail-if-slower")
      .action([flags](const Common& common) { return run_bench(*flags, common); });
}

}  // namespace tw::cli
