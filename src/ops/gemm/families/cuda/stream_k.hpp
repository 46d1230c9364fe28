#pragma once

#include "device/info.hpp"
#include "plan/plan.hpp"

namespace tw {

/// Shares out the K of a last, partly filled wave of tiles among all the blocks of a wave; see
/// `kernels/cuda/stream_k.cuh`.
struct StreamK {
  Index tiles;
  Index steps;       ///< Of one tile, through K.
  Index wave_size;   ///< Tiles in a full wave.
  Index warps;       ///< That hold one tile's sums.
  Index tile_bytes;  ///< Of those sums.

  /// Whether there is a last wave to shorten, within the kernel's 32-bit counts.
  bool applies() const;
  /// The whole tiles and the stretches.
  Index jobs() const { return tiles - cut_tiles() + stretches(); }
  /// The time for all jobs, in whole tiles.
  double waves() const;
  Index scratch_bytes() const { return arrival_bytes() + partial_bytes(); }
  /// The extra time for clearing the counters and passing sums on, in microseconds.
  double estimate(const DeviceInfo& device) const;
  /// For a kernel whose last parameters are `STREAM_K_PARAMETERS`.
  Plan plan(Launch multiply) const;

 private:
  Index cut_tiles() const { return tiles % wave_size; }
  Index stretch() const;
  Index stretches() const { return ceil_div(cut_tiles() * steps, stretch()); }
  Index arrival_bytes() const { return round_up(cut_tiles() * warps * 4, kScratchAlignment); }
  Index partial_bytes() const {
    return round_up((stretches() + cut_tiles()) * tile_bytes, kScratchAlignment);
  }
};

}  // namespace tw
