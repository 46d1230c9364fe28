#pragma once

// The constants of the GPU families' cost models, which are fitted to measured times.
namespace tw {

struct HopperConstants {
  // In cycles.
  double issue_cycles = 11.7;      // between one wgmma and the next
  double latency_cycles = 2070;    // from a stage's release until it is full again
  double splitting_cycles = 17.1;  // for each wgmma, where the kernel splits X
  double splitting_power = 7.37;   // the same
  double tile_change_cycles = 1630;
  // In bytes a cycle, for one multiprocessor.
  double ingest_rate = 82.5;
  double pair_rate = 55.5;   // when its twin reads too
  double cache_rate = 43.8;  // when all of them read
  double write_rate = 20.2;
  // Shares.
  double unswapped_write_cost = 1.55;
  double hidden_write_cost = 1.8;
  double hidden_box_cost = 1.54;
  double crowding = 0.148;  // blocks that start early may double up on a multiprocessor
  double tensor_power = 1.24;
  double shared_power = 0.211;
  double idle_power = 0.633;
  double stream_cost = 1.03;
  double last_wave_cost = 0.082;
  double pair_cost = 0.252;
  double pair_reuse = 0.478;
  double skew_cost = 0.328;       // of lines that straddle sectors in pairs
  double scatter_cost = 1.27;     // under stream-K, blocks do not read the same lines at the same time
  double c_cost = 1.16;           // beside writing a tile
  double staged_c_cost = 0.611;   // the same, where C comes through the ring
  double bytes_in_flight = 3420;  // on each multiprocessor, at which memory is clearly underfed
  // In microseconds.
  double start_us = 1.04;
  double unhidden_start_us = 0.521;
  double multicast_us = 0.616;
  double exchange_us = 0.344;
  double exchange_us_per_sum = 0.0123;
};

struct MmaConstants {
  double deep_tensor_cost = 0.871;  // with an f64_depth of 8
  double tensor_cost = 0.899;
  double widening_cost = 0.16;
  double shared_cost = 0.436;
  double stalled_warps = 1.21;
  double fetch_rate = 33.5;  // bytes a cycle, for one multiprocessor
  double latency_cycles = 2490;
  double end_cycles = 3720;   // for a block to start and end
  double block_cycles = 874;  // the least that a block takes of a multiprocessor
  double first_fetch_rate = 70;
  double write_rate = 2.58;
  double end_overlap = 2.29;       // the power of the resident blocks by which their ends shrink
  double bytes_in_flight = 30200;  // on each multiprocessor, to keep the memory busy
  double stream_cost = 1.1;
};

struct TmaMmaConstants {
  double load_cycles = 2.48;  // for each row and column of a warp
  double widening_load_cycles = 3.85;
  double step_cycles = 22.7;
  double line_cycles = 2.28;  // to fetch a cache line
  double end_cycles = 709;    // for a tile to start and end
  double write_rate = 16;     // bytes a cycle, for one multiprocessor
  double start_us = 0.428;
  double stream_k_cost = 1.25;
  double slices_cost = 1.26;
};

struct WideMmaConstants {
  // In cycles, for a strip.
  double multiply_cycles = 9.17;
  double widening_cycles = 11.3;
  double strip_cycles = 44.2;
  double memory_cycles = 1680;  // of waiting for B
  double cache_cycles = 985;
  double start_us = 0.493;
  double staging_rate = 46200;  // bytes a microsecond
  double stream_cost = 1.01;
  double prefetched_stream_cost = 1.06;
};

struct TinyConstants {
  double arithmetic_cost = 0.507;
  double shared_cost = 0.969;
  double moving_cycles = 0.194;  // for each element
  double stalled_warps = 8.14;
  double bytes_in_flight = 36800;  // on each multiprocessor, to keep the memory busy
  double stream_cost = 1.01;
  double thread_cost = 0.000289;  // a larger block waits longer at its barriers
  // A block's life.
  double start_us = 0.987;
  double result_us = 0.0298;
  double product_us = 0.002;
};

struct TallConstants {
  double product_cost = 0.9;
  double bytes_in_flight = 65000;
  double stream_cost = 0.903;
  double register_cost = 0.00104;
  double thread_cost = 0.000305;
};

struct ShallowConstants {
  double product_cost = 1.21;
  double stream_cost = 0.958;
  // A block's life.
  double start_us = 1.79;
  double column_us = 0.0543;
};

struct FittedConstants {
  HopperConstants hopper;
  MmaConstants mma;
  TmaMmaConstants tma_mma;
  WideMmaConstants wide_mma;
  TinyConstants tiny;
  TallConstants tall;
  ShallowConstants shallow;
};

/// Only `benchmarks/fit` changes them.
inline constinit FittedConstants fitted;

}  // namespace tw
