#pragma once

// The constants of the tensor-core families' cost models, which are fitted to measured times.
namespace tw {

struct HopperConstants {
  // In cycles.
  double issue_cycles = 10.2;    // between one wgmma and the next
  double latency_cycles = 2160;  // from a stage's release until it is full again
  double splitting_cycles = 16;  // for each wgmma, where the kernel splits X
  double tile_change_cycles = 1210;
  // In bytes a cycle, for one multiprocessor.
  double ingest_rate = 78.3;
  double pair_rate = 54.9;   // when its twin reads too
  double cache_rate = 43.5;  // when all of them read
  double write_rate = 20.2;
  // Shares.
  double unswapped_write_cost = 1.55;
  double hidden_write_cost = 1.75;
  double hidden_box_cost = 1.54;
  double crowding = 0.149;  // blocks that start early may double up on a multiprocessor
  double tensor_power = 1.2;
  double shared_power = 0.241;
  double idle_power = 0.72;
  double stream_cost = 0.997;
  double last_wave_cost = 0.0813;
  double pair_cost = 0.297;
  double pair_reuse = 0.487;
  double skew_cost = 0.304;       // of lines that straddle sectors in pairs
  double scatter_cost = 1.26;     // under stream-K, blocks do not read the same lines at the same time
  double c_cost = 1.16;           // beside writing a tile
  double staged_c_cost = 0.4;     // the same, where C comes through the ring
  double bytes_in_flight = 3280;  // on each multiprocessor, at which memory is clearly underfed
  // In microseconds.
  double start_us = 1.34;
  double unhidden_start_us = 0.444;
  double multicast_us = 0.561;
  double exchange_us = 0.352;
  double exchange_us_per_sum = 0.0119;
};

struct MmaConstants {
  double deep_tensor_cost = 0.869;  // with an f64_depth of 8
  double tensor_cost = 0.927;
  double widening_cost = 0.151;
  double shared_cost = 0.405;
  double stalled_warps = 1.49;
  double fetch_rate = 28.9;  // bytes a cycle, for one multiprocessor
  double latency_cycles = 1950;
  double end_cycles = 2880;  // for a block to start and end
  double first_fetch_rate = 63.6;
  double write_rate = 5.31;
  double end_overlap = 1.43;       // the power of the resident blocks by which their ends shrink
  double bytes_in_flight = 27900;  // on each multiprocessor, to keep the memory busy
  double stream_cost = 1.05;
};

struct TmaMmaConstants {
  double load_cycles = 2.19;  // for each row and column of a warp
  double widening_load_cycles = 4.52;
  double step_cycles = 21.7;
  double line_cycles = 2.3;  // to fetch a cache line
  double end_cycles = 1170;  // for a tile to start and end
  double write_rate = 25.4;  // bytes a cycle, for one multiprocessor
  double start_us = 0.553;
  double stream_k_cost = 1.26;
  double slices_cost = 1.02;
};

struct FittedConstants {
  HopperConstants hopper;
  MmaConstants mma;
  TmaMmaConstants tma_mma;
};

/// Only `benchmarks/fit` changes them.
inline constinit FittedConstants fitted;

}  // namespace tw
