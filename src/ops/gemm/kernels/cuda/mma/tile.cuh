// One operand's tile in shared memory. It lies as in global memory, with each line padded so that a warp's
// fragment loads meet no bank twice. `families/cuda/mma.cpp` derives the same size on the host.
#include "cuda/ptx/shared.cuh"
#include "portable/gemm.h"

constexpr int THREADS = 32 * WARPS_M * WARPS_N;

// EXTENT rows of op(A) or columns of op(B), by TILE_K. ALIGNMENT is the operand's, in bytes.
template <int EXTENT, bool K_CONTIGUOUS, int ALIGNMENT>
struct SharedTile {
  static constexpr bool ALONG_K = K_CONTIGUOUS;
  static constexpr int RUN = K_CONTIGUOUS ? TILE_K : EXTENT;
  static constexpr int LINES = K_CONTIGUOUS ? EXTENT : TILE_K;
  // A line is an odd number of what a warp reads from it at once.
  static constexpr int READ_BYTES = sizeof(In) == 2 ? 16 : K_CONTIGUOUS ? 4 * sizeof(In) : 32;
  static constexpr int PITCH = (RUN * sizeof(In) | READ_BYTES) / sizeof(In);
  static constexpr int ELEMENTS = LINES * PITCH;

  static FUNCTION int offset(int i, int k) { return K_CONTIGUOUS ? i * PITCH + k : k * PITCH + i; }

  // Starts copying from `corner`, past which `extent` rows or columns and `depth` of K exist. The rest is
  // zero.
  // WHOLE promises that the tile is all there, which saves most of the instructions.
  template <bool WHOLE = false>
  static FUNCTION void fetch(In* tile, const In* corner, Index ld, int extent, int depth) {
    constexpr int WIDTH = ALIGNMENT / sizeof(In);
    constexpr int CHUNKS = RUN / WIDTH;
    constexpr int EVEN = CHUNKS & -CHUNKS;                   // the largest power of two that divides it
    constexpr int ACROSS = EVEN < THREADS ? EVEN : THREADS;  // threads on one line
    constexpr int DOWN = THREADS / ACROSS;
    const int first_line = threadIdx.x / ACROSS, first_position = threadIdx.x % ACROSS * WIDTH;
    const int run_left = (K_CONTIGUOUS ? depth : extent) - first_position;
    const int lines_left = (K_CONTIGUOUS ? extent : depth) - first_line;
    const In* from = corner + first_line * ld + first_position;
    const uint to = shared_address(tile + first_line * PITCH + first_position);
    UNROLL for (int line = 0; line < LINES; line += DOWN, from += DOWN * ld) {
      if (line + DOWN > LINES && line + first_line >= LINES) return;
      UNROLL for (int position = 0; position < RUN; position += ACROSS * WIDTH) {
        const uint address = to + (line * PITCH + position) * sizeof(In);
        if constexpr (WHOLE) {
          copy_async<ALIGNMENT>(address, from + position);
        } else {
          const int valid = line < lines_left ? max(0, min(run_left - position, WIDTH)) : 0;
          copy_async<ALIGNMENT>(address, from + position, valid * sizeof(In));
        }
      }
    }
  }
};

typedef SharedTile<TILE_M, TRANS_A, A_ALIGNMENT> ATile;
typedef SharedTile<TILE_N, !TRANS_B, B_ALIGNMENT> BTile;
