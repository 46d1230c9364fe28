#include <algorithm>
#include <cmath>

#include "families/cuda/hopper_tile.hpp"
#include "families/roofline.hpp"

namespace tw {

double HopperKernel::estimate() const {
  const HopperTile& t = tile_;
  const SplitK split = split_k();
  const double units = t.cluster() <= 2 ? device_.compute_units : device_.compute_units * 0.97;
  const double blocks = work_items() * t.cluster();
  const double waves = std::ceil(blocks / units);
  const double steps = ceil_div(ceil_div(split.slice_k(), tile_k()), t.cluster_k);

  const double multiplies = t.rows() / 64.0 * (split_operands_ ? 6 : 4);
  const double tensor_cycles = multiplies * (std::max(t.columns() / 2.0, 16 + t.columns() / 4.0) + 2);
  const double fetched = kLineBytes * (1.0 * staged_extent(false) / t.cluster_columns() +
                                       1.0 * staged_extent(true) / t.cluster_rows());
  const double step_cycles = std::max(tensor_cycles + fetched / 1500, fetched / 55);
  const double write_cycles = t.tile_m * t.tile_n * size_of(problem_.out_type) / 48.0;
  const bool hidden = overlaps_epilogue(problem_.out_type) || t.resident > 1;
  const double cycles = waves * (steps * step_cycles + 300) + (hidden ? 1 : waves) * write_cycles;
  const double compute_us = cycles / (device_.clock_ghz * 850);

  const double busy = std::min(1.0, blocks / (0.75 * device_.compute_units));
  const double stream_us = memory_us(device_, bytes_of(problem_)) / busy;
  return launch_us(device_) + (t.cluster_k > 1 ? 0.5 : 0) + (t.resident == 1 ? 0.6 : 0) +
         (t.cluster_m * t.cluster_n > 1 ? 0.2 : 0) + overlapped_us(compute_us, stream_us) +
         split.estimate(device_);
}

}  // namespace tw
