#include "fit.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <unordered_map>

#include "constants.hpp"
#include "problem/error.hpp"
#include "runtime/scratch_cap.hpp"

namespace tw::fit {
namespace {

using Vector = std::vector<double>;

/// A constant that changes by a factor of e costs as much as one sample that is this far off.
constexpr double kCostOfChange = 0.3;
/// The share of an error that counts for nothing where all of a problem's kernels have it, since it changes
/// no choice.
constexpr double kForgiven = 0.7;

Target target_on(const DeviceInfo& device) { return {device, kDefaultScratchLimit}; }

double estimate_of(const Sample& sample, const DeviceInfo& device) {
  return sample.candidate.family->estimate(sample.problem, target_on(device), sample.candidate.parameters);
}

/// `split_f32` and `hopper_gram` run the `hopper` kernel.
bool has_constants(const Family& family) {
  return family.name() == "split_f32" || family.name() == "hopper_gram" ||
         std::ranges::any_of(kConstants, [&](const Constant& one) {
           return one.name.substr(0, one.name.find('.')) == family.name();
         });
}

double dot(const Vector& x, const Vector& y) {
  return std::inner_product(x.begin(), x.end(), y.begin(), 0.0);
}

/// For a positive definite matrix, which needs no pivoting.
Vector solve(std::vector<Vector> matrix, Vector x) {
  for (std::size_t pivot = 0; pivot < x.size(); ++pivot) {
    for (std::size_t row = 0; row < x.size(); ++row) {
      if (row == pivot) continue;
      const double factor = matrix[row][pivot] / matrix[pivot][pivot];
      for (std::size_t column = pivot; column < x.size(); ++column)
        matrix[row][column] -= factor * matrix[pivot][column];
      x[row] -= factor * x[pivot];
    }
  }
  for (std::size_t i = 0; i < x.size(); ++i) x[i] /= matrix[i][i];
  return x;
}

/// Least squares in the logarithms of the constants' changes, which keeps every constant positive.
class Fit {
 public:
  Fit(std::span<const Sample> samples, const DeviceInfo& device) : samples_(samples), device_(device) {
    for (const Constant& constant : kConstants) before_.push_back(*constant.value);
    for (const Sample& sample : samples) {
      double& fastest = fastest_us_.try_emplace(sample.problem, sample.us).first->second;
      fastest = std::min(fastest, sample.us);
    }
  }

  /// Levenberg and Marquardt's method.
  void run() {
    constexpr int kMostSteps = 40;
    constexpr double kLeastGain = 1e-4;
    Vector changes(kConstants.size());
    double damping = 1e-2;
    for (int step = 0; step < kMostSteps; ++step) {
      const Vector residuals = residuals_at(changes);
      const double cost = dot(residuals, residuals);
      const std::vector<Vector> slopes = slopes_at(changes, residuals);
      double new_cost = cost;
      for (; !(new_cost < cost) && damping < 1e6; damping *= 8) {
        const Vector next = stepped(changes, slopes, residuals, damping);
        const Vector after = residuals_at(next);
        new_cost = dot(after, after);
        if (new_cost < cost) changes = next;
      }
      damping /= 32;
      if (!(new_cost < cost * (1 - kLeastGain))) break;
    }
    apply(changes);
  }

 private:
  void apply(const Vector& changes) const {
    for (std::size_t i = 0; i < changes.size(); ++i) *kConstants[i].value = before_[i] * std::exp(changes[i]);
  }

  /// A kernel that is far behind need only be rated as slow.
  double weight_of(const Sample& sample) const {
    return std::pow(fastest_us_.at(sample.problem) / sample.us, 2);
  }

  Vector residuals_at(const Vector& changes) const {
    apply(changes);
    struct Mean {
      double sum = 0, weight = 0;
    };
    std::unordered_map<Problem, Mean, ProblemHash> means;
    Vector residuals;
    for (const Sample& sample : samples_) {
      residuals.push_back(std::log(estimate_of(sample, device_) / sample.us));
      means[sample.problem].sum += weight_of(sample) * residuals.back();
      means[sample.problem].weight += weight_of(sample);
    }
    for (std::size_t i = 0; i < samples_.size(); ++i) {
      const Mean& mean = means[samples_[i].problem];
      residuals[i] = weight_of(samples_[i]) * (residuals[i] - kForgiven * mean.sum / mean.weight);
    }
    for (const double change : changes) residuals.push_back(kCostOfChange * change);
    return residuals;
  }

  /// For each constant, the derivatives of all residuals.
  std::vector<Vector> slopes_at(const Vector& changes, const Vector& residuals) const {
    constexpr double kNudge = 1e-5;
    std::vector<Vector> slopes;
    for (std::size_t i = 0; i < changes.size(); ++i) {
      Vector nudged = changes;
      nudged[i] += kNudge;
      Vector& slope = slopes.emplace_back(residuals_at(nudged));
      for (std::size_t j = 0; j < slope.size(); ++j) slope[j] = (slope[j] - residuals[j]) / kNudge;
    }
    return slopes;
  }

  static Vector stepped(Vector changes, const std::vector<Vector>& slopes, const Vector& residuals,
                        double damping) {
    std::vector<Vector> normal(slopes.size());
    Vector gradient;
    for (std::size_t i = 0; i < slopes.size(); ++i) {
      for (const Vector& other : slopes) normal[i].push_back(dot(slopes[i], other));
      normal[i][i] += damping;
      gradient.push_back(dot(slopes[i], residuals));
    }
    std::ranges::transform(changes, solve(normal, gradient), changes.begin(), std::minus{});
    return changes;
  }

  std::span<const Sample> samples_;
  const DeviceInfo& device_;
  Vector before_;
  std::unordered_map<Problem, double, ProblemHash> fastest_us_;
};

Problem problem_in(const Json& result) {
  Problem problem;
  for (const std::string_view column : column_names()) {
    const Json value = result.value(std::string(column), Json());
    if (!value.is_null())
      set_column(problem, column, value.is_string() ? value.get<std::string>() : value.dump());
  }
  return normalized(problem);
}

}  // namespace

std::vector<Sample> samples_in(const Json& report, const DeviceInfo& device) {
  const std::string measured_on = report.at("device");
  require(measured_on == device.name, "the times are from {}, but the device is {}", measured_on,
          device.name);
  std::vector<Sample> samples;
  for (const Json& result : report.at("results")) {
    if (result.at("us").is_null()) continue;
    const Sample sample{problem_in(result), Candidate::parse(result.at("kernel").get<std::string>()),
                        result.at("us")};
    const Family& family = *sample.candidate.family;
    if (has_constants(family) && sample.us > 0 &&
        family.accepts(sample.problem, target_on(device), sample.candidate.parameters))
      samples.push_back(sample);
  }
  return samples;
}

Quality quality_of(std::span<const Sample> samples, const DeviceInfo& device) {
  struct Race {
    double least_estimate = INFINITY;
    double favourite_us = 0;
    double fastest_us = INFINITY;
  };
  std::unordered_map<Problem, Race, ProblemHash> races;
  double squares = 0;
  for (const Sample& sample : samples) {
    const double estimate = estimate_of(sample, device);
    squares += std::pow(std::log(estimate / sample.us), 2);
    Race& race = races[sample.problem];
    race.fastest_us = std::min(race.fastest_us, sample.us);
    if (estimate < race.least_estimate) race = {estimate, sample.us, race.fastest_us};
  }
  Quality quality{std::sqrt(squares / static_cast<double>(samples.size()))};
  for (const auto& [problem, race] : races) {
    const double speed = race.fastest_us / race.favourite_us;
    quality.mean_speed *= std::pow(speed, 1.0 / static_cast<double>(races.size()));
    quality.worst_speed = std::min(quality.worst_speed, speed);
  }
  return quality;
}

void refit(std::span<const Sample> samples, const DeviceInfo& device) { Fit(samples, device).run(); }

}  // namespace tw::fit
