// Split-K inside a cluster. The splits share out the tile by warp: a warp sends its sums to the split that
// owns its rows, where its twin adds them in a fixed order and writes the result.
#include "cuda/hopper/writer.cuh"

constexpr int OWNED_WARPS = (CONSUMER_WARPS + CLUSTER_K - 1) / CLUSTER_K;
constexpr int WARP_QUADS = ROW_BLOCKS * OCTETS;  // of four sums a lane
constexpr int WARP_SUM_BYTES = WARP_QUADS * 32 * 16;

FUNCTION Barrier inbox_barrier() { return {shared_address(dynamic_shared) + BARRIERS_OFFSET + STAGES * 16}; }

// Where this lane's sums arrive from the split `distance` after the owner.
FUNCTION uint4* inbox(int distance) {
  const int slot = (distance - 1) * OWNED_WARPS + threadIdx.x / 32 % OWNED_WARPS;
  return (uint4*)(dynamic_shared + INBOX_OFFSET + slot * WARP_SUM_BYTES) + threadIdx.x % 32;
}

FUNCTION void open_inbox(const ClusterCoord& coord) {
  const int owned = max(0, min(OWNED_WARPS, CONSUMER_WARPS - coord.split * OWNED_WARPS));
  inbox_barrier().init(1);
  inbox_barrier().arrive_expecting(owned * (CLUSTER_K - 1) * WARP_SUM_BYTES);
}

// Returns whether this warp now holds the whole sums.
FUNCTION bool add_across_splits(Sums& sums, const ClusterCoord& coord) {
  const int owner = threadIdx.x / 32 / OWNED_WARPS;
  if (owner != coord.split) {
    const int rank = owner * MULTICAST_BLOCKS + coord.column * CLUSTER_ROWS + coord.row;
    const uint to = in_block(shared_address(inbox((coord.split - owner + CLUSTER_K) % CLUSTER_K)), rank);
    const Barrier landed{in_block(inbox_barrier().address, rank)};
    UNROLL for (int quad = 0; quad < WARP_QUADS; ++quad) {
      const Value* four = &sums[quad / OCTETS][quad % OCTETS * 4];
      store_remote(to + quad * 32 * 16,
                   {bits_of(four[0]), bits_of(four[1]), bits_of(four[2]), bits_of(four[3])}, landed);
    }
    return false;
  }
  inbox_barrier().wait(0);
  _Pragma("unroll 1") for (int distance = 1; distance < CLUSTER_K; ++distance) {
    UNROLL for (int quad = 0; quad < WARP_QUADS; ++quad) {
      const uint4 received = inbox(distance)[quad * 32];
      UNROLL for (int i = 0; i < 4; ++i) {
        sums[quad / OCTETS][quad % OCTETS * 4 + i] += reinterpret_cast<const Value*>(&received)[i];
      }
    }
  }
  return true;
}
