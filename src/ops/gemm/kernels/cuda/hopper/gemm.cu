// GEMM on Hopper's tensor cores, for f16, bf16, tf32, e4m3 and i8.
//
// Blocks are persistent. One producer thread keeps a ring of shared-memory stages filled through the copy
// engine (TMA), sharing tiles across the cluster; WARPGROUPS consumer warpgroups multiply them with wgmma.
// Read ../tma/ring.cuh and layout.cuh first, then mainloop.cuh.
#include "cuda/hopper/add_c.cuh"
#include "cuda/hopper/cluster_sum.cuh"
#include "cuda/hopper/mainloop.cuh"
#include "cuda/split.cuh"
#include "cuda/tma/prefetch_c.cuh"
#include "cuda/tma/producer.cuh"

// With CONSUMER_REGISTERS, the producer is a whole warpgroup so that it can hand its registers over.
constexpr int THREADS = CONSUMER_THREADS + (CONSUMER_REGISTERS ? 128 : 32);

FUNCTION void init_barriers(const ClusterCoord& coord) {
  if (threadIdx.x >= STAGES) return;
  init_barriers(Stage{(int)threadIdx.x});
  if (CLUSTER_K > 1 && threadIdx.x == 0) open_inbox(coord);
  publish_barriers();
}

// Adds what other blocks have summed for this tile. Returns whether it falls to this warp to write the
// result.
FUNCTION bool complete_sums(Sums& sums, const Work& work, const Scheduler& scheduler) {
  if constexpr (CLUSTER_K > 1) return add_across_splits(sums, scheduler.coord);
  auto& flat = reinterpret_cast<Value(&)[sizeof sums / sizeof(Value)]>(sums);
  const uint warp = blockIdx.x % CLUSTER * CONSUMER_WARPS + threadIdx.x / 32;
  return !STREAM_K || scheduler.stream.gather(flat, work.share, warp, CLUSTER * CONSUMER_WARPS);
}

extern "C" __global__ void __launch_bounds__(THREADS, BLOCKS_PER_UNIT)
    hopper_gemm(GEMM_PARAMETERS, Index band, RING_PARAMETERS,
                const __grid_constant__ TensorMap d_map C_PARAMETERS STREAM_K_PARAMETERS SPLIT_PARAMETERS) {
  if (is_other_kernels_turn()) return;
  if (threadIdx.x == CONSUMER_THREADS) {
    prefetch_map(a_map);
    prefetch_map(b_map);
    if (OUT_BOXES > 0) prefetch_map(d_map);
  }
  init_barriers(cluster_coord());
  if constexpr (CLUSTER > 1) cluster_arrive();
  const int warpgroup = __shfl_sync(~0u, threadIdx.x / 128, 0);
  const Scheduler scheduler =
      make_scheduler(SWAP ? n : m, SWAP ? m : n, k, batch, slices, slice_k, band, fold, {STREAM_K_ARGUMENTS});
  Work next = scheduler.at(scheduler.first());
  __syncthreads();
  if constexpr (CLUSTER > 1) cluster_wait();

  if (warpgroup == WARPGROUPS) {
    if constexpr (CONSUMER_REGISTERS > 0) shrink_registers<PRODUCER_REGISTERS>();
    if (threadIdx.x / 32 == CONSUMER_WARPS && elect_one()) {
      const Operand from_a{a_map, a.stride != 0, (int)a_lines, a_policy};
      const Operand from_b{b_map, b.stride != 0, (int)b_lines, b_policy};
#if C_STAGES
      FetcherOfC extra{c_map, beta};
#else
      OnlyOperands extra;
#endif
      produce(scheduler, next, SWAP ? from_b : from_a, SWAP ? from_a : from_b, extra);
    }
  } else {
    if constexpr (CONSUMER_REGISTERS > 0) grow_registers<CONSUMER_REGISTERS>();
    Sums sums = {};
    Stage stage;
    Extremes seen;
    TileWriter writer(m, n, d_map);
    uint item = scheduler.first();
    await_previous_kernel();
    if (C_BYTES > 0) prefetch_c(epilogue_of(next.output), next, m, n);
    do {
      const Work work = next;
      Epilogue epilogue;
      Bias tile_bias;
      multiply_tile(sums, stage, work.share.steps, warpgroup, scheduler.coord, writer, seen, [&] {
        epilogue = epilogue_of(work.output);
        tile_bias.load(epilogue.bias, work, m);
        item = scheduler.next(item);
        if (CLUSTER_K > 1 || item >= scheduler.count) return;
        next = scheduler.at(item);
        if (C_BYTES > 0) prefetch_c(epilogue_of(next.output), next, m, n);
      });
      const bool is_own = complete_sums(sums, work, scheduler);
      if (!is_own && C_STAGES == 0) continue;  // every warp must release C's stages
      const Value factor = apply_beta(sums, epilogue, work, stage, scheduler.coord, m, n);
      if (is_own) writer.take(sums, factor, work, epilogue, tile_bias);
    } while (CLUSTER_K == 1 && item < scheduler.count);  // a cluster that splits K has one tile
#if SPLITS_X
    const Exponents of_b = seen.exponents().of_warp();
    if (elect_one()) of_b.add_to((Exponents*)exponents.base + 1);
#endif
    writer.finish();
  }
}
