// Split-K inside a cluster: the planes add their sums through each other's shared memory.
// Plane p finishes every CLUSTER_K-th octet from p on. It adds the other planes' in a fixed order.
#include "cuda/hopper/writer.cuh"

constexpr int OWNED_OCTETS = (OCTETS + CLUSTER_K - 1) / CLUSTER_K;

// Where this thread's four sums of an octet arrive from the plane `distance` after the owner.
FUNCTION uint4* inbox(int distance, int block, int octet) {
  const int slot = ((distance - 1) * ROW_BLOCKS + block) * OWNED_OCTETS + octet / CLUSTER_K;
  return (uint4*)(dynamic_shared + EPILOGUE_OFFSET) + slot * CONSUMER_THREADS + threadIdx.x;
}

FUNCTION void send_sums(const Sums& sums, const Seat& seat) {
  UNROLL for (int block = 0; block < ROW_BLOCKS; ++block) {
    UNROLL for (int octet = 0; octet < OCTETS; ++octet) {
      const int owner = octet % CLUSTER_K;
      if (owner == seat.plane) continue;
      const uint address = shared_address(inbox((seat.plane - owner + CLUSTER_K) % CLUSTER_K, block, octet));
      const Value* four = &sums[block][4 * octet];
      store_remote(in_block(address, owner * PLANE + seat.column * CLUSTER_ROWS + seat.row), bits_of(four[0]),
                   bits_of(four[1]), bits_of(four[2]), bits_of(four[3]));
    }
  }
}

FUNCTION void finish_owned_sums(const Sums& sums, const Seat& seat, const Work& work,
                                const Epilogue& epilogue, int m, int n) {
  UNROLL for (int block = 0; block < ROW_BLOCKS; ++block) {
    UNROLL for (int round = 0; round < OWNED_OCTETS; ++round) {
      Value four[4] = {};
      UNROLL for (int octet = round * CLUSTER_K; octet < (round + 1) * CLUSTER_K && octet < OCTETS; ++octet) {
        UNROLL for (int i = 0; i < 4; ++i) four[i] =
            octet % CLUSTER_K == seat.plane ? sums[block][4 * octet + i] : four[i];
      }
      const int octet = round * CLUSTER_K + seat.plane;
      if (octet >= OCTETS) continue;
      UNROLL for (int distance = 1; distance < CLUSTER_K; ++distance) {
        const uint4 received = *inbox(distance, block, round * CLUSTER_K);
        UNROLL for (int i = 0; i < 4; ++i) four[i] += reinterpret_cast<const Value*>(&received)[i];
      }
      UNROLL for (int i = 0; i < 4; ++i) {
        const Element at = element_of(work, block, 4 * octet + i);
        if (at.row < m && at.column < n) store_result(&epilogue, four[i], at.row, at.column);
      }
    }
  }
}
