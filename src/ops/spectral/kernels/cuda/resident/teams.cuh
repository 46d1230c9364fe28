// The threads that share one matrix. A team of TEAM threads spans the rows, and owns every so-manyth column.
// A block has TEAMS teams, and a matrix has one block or several.
#include "cuda/ptx/grid.cuh"
#include "cuda/warp.cuh"
#include "portable/spectral/numbers.h"

constexpr int WARPS = TEAM / 32;  // of a team
constexpr int THREADS = TEAM * TEAMS;

FUNCTION Value from_across(Value v, int reach) {
#if IS_COMPLEX
  return make_value(__shfl_xor_sync(WHOLE_WARP, v.x, reach), __shfl_xor_sync(WHOLE_WARP, v.y, reach));
#else
  return __shfl_xor_sync(WHOLE_WARP, v, reach);
#endif
}

// The sum over the lanes that lie a multiple of `gap` apart.
FUNCTION Value sum_across(Value v, int gap) {
  UNROLL for (int reach = 16; reach > 0; reach /= 2) {
    if (reach >= gap) v = add(v, from_across(v, reach));
  }
  return v;
}

class Team {
 public:
  FUNCTION explicit Team(Value* partial) : partial_(partial + in_block_ * RESIDENT_PARTIAL_ELEMENTS(WARPS)) {}

  FUNCTION int in_block() const { return in_block_; }
  FUNCTION static int member() { return threadIdx.x % TEAM; }

  // Adds up each of COUNT terms over the team. Lane l of every warp gets sum l % COUNT. It is also a barrier.
  template <int COUNT>
  FUNCTION Value sums(Value (&terms)[COUNT]) {
    static_assert(COUNT <= RESIDENT_MOST_SUMS);
    // Each lane keeps half of its terms and hands the rest over, so all sums take about one shuffle each.
    UNROLL for (int reach = 1; reach < COUNT; reach *= 2) {
      const bool is_upper = lane_index() & reach;
      UNROLL for (int k = 0; k < COUNT / reach / 2; ++k) {
        const Value lower = terms[2 * k], upper = terms[2 * k + 1];
        terms[k] = add(is_upper ? upper : lower, from_across(is_upper ? lower : upper, reach));
      }
    }
    const Value of_warp = sum_across(terms[0], COUNT);
    if (WARPS == 1) {
      __syncwarp();
      return of_warp;
    }
    Value* const partial = partial_ + (turn_ ^= WARPS * RESIDENT_MOST_SUMS);
    if (lane_index() < COUNT) partial[member() / 32 * COUNT + lane_index()] = of_warp;
    TEAMS == 1 ? __syncthreads() : __barrier_sync_count(1 + in_block(), TEAM);
    constexpr int PARTS = WARPS * COUNT;
    Value sum = partial[lane_index() % PARTS];
    UNROLL for (int i = 32; i < PARTS; i += 32) sum = add(sum, partial[i + lane_index()]);
    UNROLL for (int reach = COUNT; reach < PARTS && reach < 32; reach *= 2) sum =
        add(sum, from_across(sum, reach));
    return sum;
  }

 private:
  const int in_block_ = TEAMS == 1 ? 0 : pinned(threadIdx.x / TEAM);
  Value* partial_;
  int turn_ = 0;  // two buffers take turns, so that a fast warp overwrites nothing that a slow one needs
};

// All the teams of a matrix. Several blocks are a cluster, or else part of a cooperative launch.
class Crew {
 public:
  FUNCTION Crew(int blocks, uint* arrivals) : blocks_(blocks), arrivals_(arrivals) {}

  FUNCTION int blocks() const { return blocks_; }
  FUNCTION int block() const { return blockIdx.x & (blocks_ - 1); }
  FUNCTION int teams() const { return blocks_ * TEAMS; }

  // Afterwards every thread sees what any has written.
  FUNCTION void sync() {
    if (blocks_ == 1) {
      __syncthreads();
    } else if (arrivals_ == nullptr) {
      sync_cluster();
    } else {
      sync_blocks(arrivals_, expected_ += blocks_);
    }
  }

 private:
  int blocks_;  // a power of two
  uint* arrivals_;
  uint expected_ = 0;
};
