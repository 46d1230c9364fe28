#pragma once

#include "runtime/selector.hpp"

// Which candidates are worth measuring. `ranking` is the cost model's, the fastest first.
namespace tw {

/// Up to `count` candidates that are not among `taken`. It goes by the model, but favours families and
/// parameter values that have not had a turn, since that is where the model may be far off.
std::vector<Estimate> explore(const std::vector<Estimate>& ranking, const std::vector<Candidate>& taken,
                              Index count);

struct Sample {
  Estimate estimate;
  double measured_us = 0;
};

/// Up to `count` candidates that are not among `taken`, and differ little from the fastest samples.
std::vector<Estimate> refine(const std::vector<Estimate>& ranking, const std::vector<Candidate>& taken,
                             const std::vector<Sample>& samples, Index count);

/// For a Shape's hint: the best-ranked candidate that agrees with most of it, first with the hinted values
/// put in (which may not fit), then as it is. None where no family has any of the hint's parameters.
std::vector<Candidate> follow_hint(const std::vector<Estimate>& ranking, std::string_view hint);

}  // namespace tw
