// The consumers' side of the ring of stages.
#include "cuda/hopper/row_block.cuh"
#include "cuda/hopper/writer.cuh"

// Starts the multiplies of one stage for one row block.
FUNCTION void multiply_stage(BlockSums& sums, RowBlock& x, const Stage& stage, bool accumulate) {
#if SPLIT_OPERANDS
  // A line holds the high, middle and low parts of 16 values. The three least of the nine products are left
  // out, and the small ones go first.
  constexpr int QUARTERS[][2] = {{0, 2}, {2, 0}, {1, 1}, {0, 1}, {1, 0}, {0, 0}};
#else
  constexpr int QUARTERS[][2] = {{0, 0}, {1, 1}, {2, 2}, {3, 3}};
#endif
  constexpr int MULTIPLIES = sizeof QUARTERS / sizeof QUARTERS[0];
  const ulong y = describe_tile(stage.y_tile(), BLOCK_BYTES);
  UNROLL for (int i = 0; i < MULTIPLIES; ++i) {
    wgmma(sums, x.quarter(QUARTERS[i][0]), advance_tile(y, QUARTERS[i][1] * quarter_bytes(Y_K_STRIDED)),
          accumulate || i > 0);
  }
}

#if PROMOTE

// The tensor cores truncate as they add, e4m3's to about 14 bits. So each stage starts from zero, and its
// sums are added in ordinary f32, while another warpgroup keeps the tensor cores busy.
template <class Meanwhile>
FUNCTION void multiply_tile(Sums& sums, Stage& stage, int steps, int warpgroup, const ClusterCoord& coord,
                            TileWriter&, Extremes& seen, Meanwhile meanwhile) {
  meanwhile();
  BlockSums fresh = {};
  UNROLL for (int block = 0; block < ROW_BLOCKS; ++block) {
    UNROLL for (int i = 0; i < 4 * OCTETS; ++i) sums[block][i] = 0;
  }
  _Pragma("unroll 1") for (int step = 0; step < steps; ++step, stage.advance()) {
    stage.full().wait(stage.parity);
    UNROLL for (int block = 0; block < ROW_BLOCKS; ++block) {
      RowBlock x(stage, warpgroup * ROW_BLOCKS + block, seen);
      pin(fresh);
      wgmma_begin();
      multiply_stage(fresh, x, stage, false);
      wgmma_commit();
      wgmma_await<0>();
      pin(fresh);
      if (block == ROW_BLOCKS - 1) release(stage, coord);
      UNROLL for (int i = 0; i < 4 * OCTETS; ++i) sums[block][i] += fresh[i];
    }
  }
}

#else

// One stage's multiplies are always in flight. In their shadow the last tile's results go out, and in the
// last one's, `meanwhile` runs.
template <class Meanwhile>
FUNCTION void multiply_tile(Sums& sums, Stage& stage, int steps, int warpgroup, const ClusterCoord& coord,
                            TileWriter& writer, Extremes& seen, Meanwhile meanwhile) {
  Stage previous = stage;
  UNROLL for (int block = 0; block < ROW_BLOCKS; ++block) pin(sums[block]);
  _Pragma("unroll 1") for (int step = 0; step < steps; ++step, stage.advance()) {
    stage.full().wait(stage.parity);
    wgmma_begin();
    UNROLL for (int block = 0; block < ROW_BLOCKS; ++block) {
      RowBlock x(stage, warpgroup * ROW_BLOCKS + block, seen);
      multiply_stage(sums[block], x, stage, step > 0);
    }
    wgmma_commit();
    wgmma_await<1>();
    if (step > 0) release(previous, coord);
    previous = stage;
    writer.write_next_piece();
  }
  writer.flush();
  meanwhile();
  wgmma_await<0>();
  UNROLL for (int block = 0; block < ROW_BLOCKS; ++block) pin(sums[block]);
  if (steps > 0) release(previous, coord);
}

#endif
