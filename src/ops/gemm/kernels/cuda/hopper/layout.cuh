// The Hopper GEMM's geometry. `families/cuda/hopper_tile.cpp` derives the same sizes on the host.
//
// A block computes a TILE_ROWS x TILE_COLUMNS tile of X times Y. wgmma fixes rows at multiples of 64 but
// takes any multiple of 8 columns, so the host chooses which of m and n gets that freedom: X is A and Y is B,
// or with SWAP, X is B and Y is A, and columns run along m.
#include "cuda/ptx/wgmma.cuh"
#include "cuda/tma/scheduler.cuh"

constexpr int ROW_BLOCKS = TILE_ROWS / 64 / WARPGROUPS;  // of 64 rows, for each consumer warpgroup
constexpr int BLOCK_BYTES = 64 * LINE_BYTES;             // of a stage, for 64 rows or columns
constexpr int OCTETS = TILE_COLUMNS / 8;                 // a thread holds 4 sums of each 8 columns

typedef BlockSums Sums[ROW_BLOCKS];

// From one wgmma's K to the next one's. Only 16-bit operands may have a strided K.
constexpr FUNCTION int quarter_bytes(bool k_strided) { return k_strided ? 16 * LINE_BYTES : 32; }

// After the ring's barriers come one more, and the inbox for other splits' sums (cluster_sum.cuh).
constexpr int INBOX_OFFSET = BARRIERS_OFFSET + (STAGES + 1) * 16;
