// The Hopper GEMM's geometry. `src/families/cuda/hopper_tile.cpp` derives the same sizes on the host.
//
// A block computes a TILE_ROWS x TILE_COLUMNS tile of X times Y. wgmma fixes rows at multiples of 64 but
// takes any multiple of 8 columns, so the host chooses which of m and n gets that freedom: X is A and Y is B,
// or with SWAP, X is B and Y is A, and columns run along m.
#include "cuda/ptx/cluster.cuh"
#include "cuda/ptx/wgmma.cuh"
#include "portable/gemm.h"

constexpr int LINE_BYTES = 128;  // one swizzled line
constexpr int TILE_K = LINE_BYTES / sizeof(In);
constexpr int ROW_BLOCKS = TILE_ROWS / 64 / WARPGROUPS;  // of 64 rows, for each consumer warpgroup
constexpr int CONSUMER_WARPS = 4 * WARPGROUPS;
constexpr int CONSUMER_THREADS = 32 * CONSUMER_WARPS;
constexpr int OCTETS = TILE_COLUMNS / 8;  // a thread holds 4 sums of each 8 columns

typedef BlockSums Sums[ROW_BLOCKS];

// A cluster is CLUSTER_K planes, each with its own stretch of K. In a plane, blocks with the same rows share
// their X tile, and those with the same columns their Y tile.
constexpr int PLANE = CLUSTER_ROWS * CLUSTER_COLUMNS;
constexpr int CLUSTER = PLANE * CLUSTER_K;

struct Seat {
  int row, column, plane;
};

FUNCTION Seat seat_in_cluster() {
  const int rank = CLUSTER > 1 ? cluster_rank() : 0;
  return {rank % CLUSTER_ROWS, rank / CLUSTER_ROWS % CLUSTER_COLUMNS, rank / PLANE % CLUSTER_K};
}

struct Operand {
  const TensorMap& map;
  int batched;   // 0 where the whole batch shares one matrix
  int lines;     // in a box: fewer than a share of the tile where the whole operand is smaller
  Index policy;  // for the L2 cache
};

// One operand's tile in a stage. With K contiguous it is a line for each row; with K strided it is panels of
// 64 rows, with a line for each k.
template <int EXTENT, bool K_STRIDED>
struct OperandTile {
  static constexpr int PANELS = (EXTENT + 63) / 64;
  static constexpr int BOXES = K_STRIDED ? PANELS : 1;
  static constexpr int PANEL_BYTES = 64 * LINE_BYTES;
  static constexpr int BYTES = K_STRIDED ? PANELS * PANEL_BYTES : EXTENT * LINE_BYTES;
  static constexpr int QUARTER_BYTES = K_STRIDED ? 16 * LINE_BYTES : 32;  // the K of one wgmma

  // This block fetches part `share` of SHARES for all the blocks in `ranks`.
  template <int SHARES>
  static FUNCTION void load(uint to, const Operand& from, int first, int k, int entry, int share,
                            ushort ranks, Barrier landed) {
    UNROLL for (int panel = 0; panel < BOXES; ++panel) {
      const uint address = to + panel * PANEL_BYTES + share * from.lines * LINE_BYTES;
      const int x = K_STRIDED ? first + 64 * panel : k;
      const int y = (K_STRIDED ? k : first) + share * from.lines;
      if constexpr (SHARES > 1) {
        multicast_box(address, from.map, x, y, entry * from.batched, landed, from.policy, ranks);
      } else {
        load_box(address, from.map, x, y, entry * from.batched, landed, from.policy);
      }
    }
  }
};
typedef OperandTile<TILE_ROWS, X_K_STRIDED> XTile;
typedef OperandTile<TILE_COLUMNS, Y_K_STRIDED> YTile;

// Shared memory: the stages; a patch for each warp's results (writer.cuh); two barriers for each stage and
// one for the inbox; and the inbox for other planes' sums (cluster_sum.cuh).
constexpr int STAGE_BYTES = XTile::BYTES + YTile::BYTES;
constexpr int PATCHES_OFFSET = STAGES * STAGE_BYTES;
constexpr int BARRIERS_OFFSET = PATCHES_OFFSET + CONSUMER_WARPS * PATCH_BYTES;
constexpr int INBOX_OFFSET = BARRIERS_OFFSET + (STAGES + 1) * 16;

// A position in the ring of stages.
struct Stage {
  int index = 0;
  uint parity = 0;

  FUNCTION uint x_tile() const { return shared_address(dynamic_shared) + index * STAGE_BYTES; }
  FUNCTION uint y_tile() const { return x_tile() + XTile::BYTES; }
  FUNCTION Barrier full() const { return {shared_address(dynamic_shared) + BARRIERS_OFFSET + index * 16}; }
  FUNCTION Barrier empty() const { return {full().address + 8}; }

  FUNCTION void advance() {
    if (++index < STAGES) return;
    index = 0;
    parity ^= 1;
  }
};
