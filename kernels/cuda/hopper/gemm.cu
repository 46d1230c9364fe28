// GEMM on Hopper's tensor cores, for f16, bf16, tf32, e4m3 and i8.
//
// Blocks are persistent. One producer thread keeps a ring of shared-memory stages filled through the copy
// engine (TMA), sharing tiles across the cluster; WARPGROUPS consumer warpgroups multiply them with wgmma.
// Read layout.cuh first, then mainloop.cuh.
#include "cuda/hopper/cluster_sum.cuh"
#include "cuda/hopper/mainloop.cuh"

// With CONSUMER_REGISTERS, the producer is a whole warpgroup so that it can hand its registers over.
constexpr int THREADS = CONSUMER_THREADS + (CONSUMER_REGISTERS ? 128 : 32);

FUNCTION void set_up_barriers() {
  if (threadIdx.x < STAGES) {
    const Stage stage{(int)threadIdx.x};
    stage.full().init(1);
    stage.empty().init(CONSUMER_WARPS * PLANE);
    publish_barriers();
  }
  __syncthreads();
  if constexpr (CLUSTER > 1) {
    cluster_arrive<false>();
    cluster_wait();
  }
}

extern "C" __global__ void __launch_bounds__(THREADS, BLOCKS_PER_UNIT)
    hopper_gemm(GEMM_PARAMETERS, Index band, const __grid_constant__ TensorMap a_map,
                const __grid_constant__ TensorMap b_map) {
  const int warpgroup = __shfl_sync(~0u, threadIdx.x / 128, 0);
  const Scheduler scheduler = make_scheduler(SWAP ? n : m, SWAP ? m : n, k, batch, slices, slice_k, band);
  if (threadIdx.x == CONSUMER_THREADS) {
    prefetch_map(a_map);
    prefetch_map(b_map);
  }
  set_up_barriers();

  // Both branches end in one barrier of the cluster: no block may leave while another can still write to it.
  if (warpgroup == WARPGROUPS) {
    if constexpr (CONSUMER_REGISTERS > 0) shrink_registers<PRODUCER_REGISTERS>();
    if (threadIdx.x / 32 == CONSUMER_WARPS && elect_one()) {
      const Operand from_a{a_map, a.stride != 0}, from_b{b_map, b.stride != 0};
      produce(scheduler, SWAP ? from_b : from_a, SWAP ? from_a : from_b);
    }
    __syncwarp();
    if constexpr (CLUSTER > 1) {
      cluster_arrive<false>();
      cluster_wait();
    }
  } else {
    if constexpr (CONSUMER_REGISTERS > 0) grow_registers<CONSUMER_REGISTERS>();
    await_previous_kernel();
    Sums sums = {};
    Stage stage;
    TileWriter writer(m, n);
    if constexpr (CLUSTER_K > 1) {  // a cluster has one tile
      const Work work = scheduler.at(scheduler.first());
      const Epilogue epilogue = epilogue_of(work.output);
      multiply_tile(sums, stage, work.steps, warpgroup, scheduler.seat, writer);
      send_sums(sums, scheduler.seat);
      cluster_arrive<true>();
      cluster_wait();
      finish_owned_sums(sums, scheduler.seat, work, epilogue, m, n);
    } else {
      for (uint item = scheduler.first(); item < scheduler.count; item = scheduler.next(item)) {
        const Work work = scheduler.at(item);
        multiply_tile(sums, stage, work.steps, warpgroup, scheduler.seat, writer);
        writer.take(sums, work, epilogue_of(work.output));
      }
      if constexpr (CLUSTER > 1) cluster_arrive<false>();
      writer.flush();
      if constexpr (CLUSTER > 1) cluster_wait();
    }
  }
}
