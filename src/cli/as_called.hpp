#pragma once

#include "cli/recording.hpp"
#include "tune/tuner.hpp"

// A program's calls on a GPU may go otherwise than the tuner's. Our kernels skip the zeros of triangles, and
// the vendor's may gain from the program's warm cache or easy matrices. Where that changes who wins, the
// store keeps a winner's times `as_called`, and the drop-in goes by those.
namespace tw::cli {

/// What the GPU saw of a problem. Null for nothing.
const dropin::TalliedProblem* sighting_of(const Problem& problem, const std::string& device_kind,
                                          const Sightings& sightings);

/// Replaces those records for the problems of `results`, and returns them. Timing on triangles is what takes
/// the budget.
std::vector<WinnerRecord> time_as_called(const std::vector<TuneResult>& results, const Sightings& sightings,
                                         const TunerOptions& options);

}  // namespace tw::cli
