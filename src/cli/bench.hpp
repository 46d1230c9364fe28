#pragma once

#include "bench/report.hpp"
#include "cli/command.hpp"

// The parts of the `bench` command.
namespace tw::cli {

struct BenchFlags {
  std::vector<std::string> files;
  std::string analysis = "time";
  std::string json_path;
  std::string html_path;

  // Shapes.
  std::vector<std::string> peers;
  std::vector<std::string> kernels;
  std::optional<Index> candidates;
  bool untuned = false;

  // Workloads.
  bool workloads = false;
  std::vector<std::string> names;
  std::vector<std::string> implementations;
  std::vector<std::string> folders;
  std::vector<std::string> sizes;
  std::vector<std::string> types;
  std::optional<Index> repeats;
  std::optional<double> timeout;
  std::string wrapper;

  // Earlier runs.
  bool runs = false;
  bool show = false;
  bool compare = false;
  std::optional<double> threshold;
  bool fail_if_slower = false;
};

/// A finished run.
struct BenchOutcome {
  std::string text;
  Json report;
  std::string title;
};

BenchOutcome bench_shapes(Handle& handle, std::span<const Shape> shapes, const BenchFlags& flags,
                          const Common& common);
BenchOutcome bench_workloads(const DeviceInfo& device, const BenchFlags& flags, const Common& common);

/// Keeps a run in the store, and says under which number. A store in trouble fails nothing.
void keep_bench_run(const DeviceInfo& device, const BenchOutcome& outcome, const Common& common);
int list_bench_runs(const BenchFlags& flags, const Common& common);
int show_bench_run(const BenchFlags& flags, const Common& common);
int compare_bench_runs(const BenchFlags& flags, const Common& common);

}  // namespace tw::cli
