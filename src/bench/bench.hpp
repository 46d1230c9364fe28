#pragma once

#include <map>

#include "measure/peers.hpp"
#include "shapes/shapes.hpp"

namespace tw {

struct BenchOptions {
  std::vector<std::string> peers;
  /// In place of the selected kernel: each is a Candidate's text, or a family's name for its best.
  std::vector<std::string> kernels;
  /// In place of the selected kernel: so many of the cost model's best, or of each family in `kernels`.
  Index candidates = 0;
  bool times = true;  ///< Else it only checks.
};

/// One kernel on one problem.
struct BenchResult {
  Shape shape;
  std::string kernel;  ///< Empty where there is none.
  Source source = Source::model;
  double estimated_us = 0;
  std::optional<bool> correct;   ///< Nothing where it did not run to its end.
  std::optional<Timing> timing;  ///< Only a correct kernel is timed.
  std::vector<std::pair<std::string, Timing>> peers;
  std::string error;     ///< Why it is wrong, or did not run.
  bool skipped = false;  ///< The problem is empty, too large or unsupported: no fault of a kernel.
};

/// Checks and times every shape, and hands over each one's results as they come. Only bad options throw.
/// Returns each peer's version.
std::map<std::string, std::string> bench(Handle& handle, std::span<const Shape> shapes,
                                         const BenchOptions& options, const Warn& warn,
                                         const std::function<void(const BenchResult&)>& on_result);

/// How many times faster than a peer a group of results is.
struct Speedup {
  std::string group;
  std::string peer;
  Index rows = 0;
  double mean = 0;  ///< Geometric.
  double least = 0;
  double most = 0;
};

/// By group in order of appearance, then `all` if there are several. A problem counts with its fastest
/// kernel.
std::vector<Speedup> speedups_of(std::span<const BenchResult> results);

}  // namespace tw
