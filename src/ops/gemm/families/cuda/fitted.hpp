#pragma once

// The constants of the tensor-core families' cost models, which are fitted to measured times.
namespace tw {

struct HopperConstants {
  // In cycles.
  double issue_cycles = 10.6;    // between one wgmma and the next
  double latency_cycles = 1880;  // from a stage's release until it is full again
  double tile_change_cycles = 650;
  // In bytes a cycle, for one multiprocessor.
  double ingest_rate = 68;
  double pair_rate = 50;     // when its twin reads too
  double cache_rate = 38.5;  // when all of them read
  double write_rate = 37.7;
  // Shares.
  double unswapped_write_cost = 2.2;
  double hidden_write_cost = 1.5;
  double hidden_box_cost = 1.15;
  double crowding = 0.15;  // blocks that start early may double up on a multiprocessor
  double tensor_power = 1.2;
  double shared_power = 0.28;
  double idle_power = 0.83;
  double stream_cost = 1.07;
  double last_wave_cost = 0.08;
  double pair_cost = 0.4;
  double pair_reuse = 0.5;
  double bytes_in_flight = 3220;  // on each multiprocessor, at which memory is clearly underfed
  // In microseconds.
  double start_us = 1.64;
  double unhidden_start_us = 0.41;
  double multicast_us = 0.52;
  double exchange_us = 0.32;
  double exchange_us_per_sum = 0.0097;
};

struct MmaConstants {
  double deep_tensor_cost = 0.81;  // with an f64_depth of 8
  double tensor_cost = 0.83;
  double widening_cost = 0.145;
  double shared_cost = 0.236;
  double stalled_warps = 1.92;
  double fetch_rate = 36.4;  // bytes a cycle, for one multiprocessor
  double latency_cycles = 1280;
  double end_cycles = 2060;  // for a block to start and end
  double first_fetch_rate = 57.6;
  double write_rate = 22;
  double end_overlap = 0.85;       // the power of the resident blocks by which their ends shrink
  double bytes_in_flight = 24576;  // on each multiprocessor, to keep the memory busy
  double stream_cost = 1.07;
};

struct TmaMmaConstants {
  double load_cycles = 1.7;  // for each row and column of a warp
  double widening_load_cycles = 3.9;
  double step_cycles = 20;
  double line_cycles = 1.91;  // to fetch a cache line
  double end_cycles = 970;    // for a tile to start and end
  double write_rate = 23.1;   // bytes a cycle, for one multiprocessor
  double start_us = 0.7;
  double stream_k_cost = 1.5;
  double slices_cost = 0.75;
};

struct FittedConstants {
  HopperConstants hopper;
  MmaConstants mma;
  TmaMmaConstants tma_mma;
};

/// Only `benchmarks/fit` changes them.
inline constinit FittedConstants fitted;

}  // namespace tw
