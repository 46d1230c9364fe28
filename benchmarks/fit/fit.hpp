#pragma once

#include <span>

#include "plan/family.hpp"
#include "problem/json.hpp"

// Fits the constants of `ops/gemm/families/fitted.hpp` to measured times.
namespace tw::fit {

struct Sample {
  Problem problem;
  Candidate candidate;
  double us = 0;
};

/// The times in a report of `bench --json` that belong to a family with fitted constants. Throws an Error for
/// a report from another device.
std::vector<Sample> samples_in(const Json& report, const DeviceInfo& device);

/// How well the constants do as they now are.
struct Quality {
  double error = 0;  ///< The root mean square of log(estimate / time).
  /// The speed of each problem's favourite over that of its fastest sample: the geometric mean, and the
  /// least.
  double mean_speed = 1;
  double worst_speed = 1;
};
Quality quality_of(std::span<const Sample> samples, const DeviceInfo& device);

/// Changes the constants to lower the error. Those about which the samples say little stay near their values.
void refit(std::span<const Sample> samples, const DeviceInfo& device);

}  // namespace tw::fit
