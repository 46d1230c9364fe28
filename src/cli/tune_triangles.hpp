#pragma once

#include "common/tally.hpp"
#include "tune/tuner.hpp"

// What `tune -- PROGRAM` adds for a program that multiplies triangles as full matrices. Our kernels may skip
// their zeros, which the tuner's full matrices do not show.
namespace tw::cli {

/// A winner's times on the triangles that the program gave its problem.
struct TriangleResult {
  WinnerRecord rematch;
  Index calls = 0;
};

/// Times the winners of those problems on such triangles, beside the vendor's library, and stores both times
/// for the drop-in. Those that there was no time for are left out.
std::vector<TriangleResult> race_on_triangles(const std::vector<dropin::TalliedProblem>& problems,
                                              const TunerOptions& options);

}  // namespace tw::cli
