#include "ops/gemm/families/cuda/stream_k.hpp"

#include <algorithm>

#include "plan/clear.hpp"

namespace tw {

Index StreamK::stretch() const {
  // One multiprocessor adds all of a tile's shares, so there must be few of them.
  constexpr Index kMostCuts = 4;
  return std::max(ceil_div(cut_tiles() * steps, wave_size), ceil_div(steps, kMostCuts));
}

bool StreamK::applies() const {
  return cut_tiles() > 0 && stretch() < steps && (cut_tiles() + 2) * steps <= kMaxSize;
}

double StreamK::waves() const {
  const Index full_waves = tiles / wave_size;
  return full_waves + 1.0 * stretch() / steps;
}

double StreamK::estimate(const DeviceInfo& device) const {
  constexpr double kClearUs = 1.5;
  constexpr double kPassUs = 0.7;
  constexpr double kPassRate = 40;  // bytes a cycle, for one multiprocessor
  const double passes = 1 + ceil_div(steps, stretch());
  const double unit_bytes = 1.0 * tile_bytes * wave_size / device.compute_units;
  return kClearUs + passes * (kPassUs + unit_bytes / kPassRate / (device.clock_ghz * 1e3));
}

Plan StreamK::plan(Launch multiply) const {
  Plan plan;
  const MatrixArgument arrivals{plan.reserve(arrival_bytes())};
  const MatrixArgument partials{plan.reserve(partial_bytes())};
  multiply.arguments.insert(multiply.arguments.end(),
                            {tiles - cut_tiles(), cut_tiles(), stretch(), steps, arrivals, partials});
  plan.steps.emplace_back(clearing(arrivals, arrival_bytes()));
  plan.steps.emplace_back(std::move(multiply));
  return plan;
}

}  // namespace tw
