#pragma once

#include <map>

#include "blas/core/host_times.hpp"
#include "cli/command.hpp"
#include "cli/tune_torch.hpp"
#include "common/tally.hpp"
#include "shapes/shapes.hpp"

// The first half of `tune -- PROGRAM`.
namespace tw::cli {

constexpr Index kDefaultTop = 100;

struct RecordingOptions {
  std::optional<double> seconds;
  std::optional<Index> top;
  std::string shapes_path;
  bool batch_invariant = false;
};

/// Shapes to tune on the same devices.
struct TuningJob {
  std::vector<Shape> shapes;
  std::vector<std::string> devices;
  double weight = 1;  ///< Its claim on the budget.
};

/// The files of the clBLAS and CLBlast that the program called.
using OpenclLibraries = std::map<dropin::Api, std::string>;

/// The problems whose calls were timed on their GPU, or were seen there to have triangles.
using Sightings = std::vector<dropin::TalliedProblem>;

struct RecordedRun {
  double us = 0;
  bool is_whole = true;  ///< The program came to its own end, and did not fail.
  Index calls = 0;
  Index small_calls = 0;              ///< On host memory, and too small to repay a transfer.
  bool has_more_small_calls = false;  ///< Some may have gone uncounted.
  bool has_unseen_replays = false;    ///< Some call was captured into a graph, and never seen to run.
};

struct Recording {
  std::vector<TuningJob> jobs;               ///< None where there is nothing to go on with.
  int status = kDone;                        ///< The command's, unless tuning fails.
  std::vector<dropin::HostTime> host_times;  ///< Of the costliest calls on host memory.
  OpenclLibraries opencl_libraries;
  RecordedRun run;
  std::vector<TorchCalls> torch_calls;  ///< The costliest.
  Sightings sightings;
};

/// Runs the program with its calls forwarded, and says what it saw.
Recording record_program(const RecordingOptions& options, const Common& common, const std::string& json_path);

/// At most `most` shapes, the costliest first. Where there are more, a shape also stands for its close
/// neighbours, and takes over their time as further calls.
std::vector<Shape> costliest_shapes(std::vector<Shape> shapes, std::size_t most);

}  // namespace tw::cli
