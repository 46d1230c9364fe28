// LANES neighbouring threads share the work on one column. Only CUDA can have more than one.
#include "portable/spectral/numbers.h"

#define own_lane() (thread_index() % LANES)
#define FOR_LANES(i, first, end) for (int i = (first) + own_lane(); i < (end); i += LANES)

#if LANES == 1
#define sync_lanes()
#define in_lane(x, lane) (x)
#else
FUNCTION uint lanes_mask() { return ~0u >> (32 - LANES) << (thread_index() % 32 - own_lane()); }
#define sync_lanes() __syncwarp(lanes_mask())
#define in_lane(x, lane) __shfl_sync(lanes_mask(), x, lane, LANES)
#endif

// These give every lane the same bits.
FUNCTION Real lanes_sum(Real x) {
  UNROLL for (int reach = 1; reach < LANES; reach *= 2) x += in_lane(x, own_lane() ^ reach);
  return x;
}
FUNCTION Real lanes_product(Real x) {
  UNROLL for (int reach = 1; reach < LANES; reach *= 2) x *= in_lane(x, own_lane() ^ reach);
  return x;
}
