// The two sides of the ring of stages: a producer thread fills them, and consumer warpgroups multiply them.
#include "cuda/hopper/writer.cuh"

FUNCTION void produce(const Scheduler& scheduler, Work work, Operand x, Operand y) {
  const Seat seat = scheduler.seat;
  ushort same_rows = 0, same_columns = 0;
  UNROLL for (int i = 0; i < CLUSTER_COLUMNS; ++i) same_rows |=
      1 << (seat.plane * PLANE + i * CLUSTER_ROWS + seat.row);
  UNROLL for (int i = 0; i < CLUSTER_ROWS; ++i) same_columns |=
      1 << (seat.plane * PLANE + seat.column * CLUSTER_ROWS + i);

  const int stage_bytes =
      (XTile::BOXES * CLUSTER_COLUMNS * x.lines + YTile::BOXES * CLUSTER_ROWS * y.lines) * LINE_BYTES;
  Stage stage;
  await_previous_kernel();
  // Every other tile runs through K backwards, starting on what the last wave left in the L2 cache.
  bool backwards = false;
  for (uint item = scheduler.first();; work = scheduler.at(item), backwards = !backwards) {
    const int steps = work.share.steps;
    _Pragma("unroll 1") for (int step = 0; step < steps; ++step, stage.advance()) {
      const int k = (work.share.first_step + (backwards ? steps - 1 - step : step)) * TILE_K;
      stage.empty().wait(stage.parity ^ 1);
      stage.full().arrive_expecting(stage_bytes);
      XTile::load<CLUSTER_COLUMNS>(stage.x_tile(), x, work.row, k, work.entry, seat.column, same_rows,
                                   stage.full());
      YTile::load<CLUSTER_ROWS>(stage.y_tile(), y, work.column, k, work.entry, seat.row, same_columns,
                                stage.full());
    }
    item = scheduler.next(item);
    if (item >= scheduler.count) break;
  }
  // The block must not leave while other blocks' releases are still on their way to it.
  _Pragma("unroll 1") for (int i = 0; PLANE > 1 && i < STAGES; ++i, stage.advance()) stage.empty().wait(
      stage.parity ^ 1);
}

// Every block of the plane writes into this one's stages, so each warp tells all their producers.
FUNCTION void release(const Stage& stage, const Seat& seat) {
  const int lane = threadIdx.x % 32;
  if constexpr (PLANE > 1) {
    if (lane < PLANE) stage.empty().arrive_in_block(seat.plane * PLANE + lane);
  } else {
    if (lane == 0) stage.empty().arrive();
  }
}

// Starts the multiplies of one stage for one row block.
FUNCTION void multiply_stage(BlockSums& sums, const Stage& stage, int block, bool accumulate) {
  const ulong x = describe_tile(stage.x_tile() + block * XTile::PANEL_BYTES, XTile::PANEL_BYTES);
  const ulong y = describe_tile(stage.y_tile(), YTile::PANEL_BYTES);
#if SPLIT_OPERANDS
  // A line holds the high parts of 16 values, then their low parts. The small products go first.
  constexpr int QUARTERS[][2] = {{0, 2}, {1, 3}, {2, 0}, {3, 1}, {0, 0}, {1, 1}};
#else
  constexpr int QUARTERS[][2] = {{0, 0}, {1, 1}, {2, 2}, {3, 3}};
#endif
  UNROLL for (int i = 0; i < sizeof QUARTERS / sizeof QUARTERS[0]; ++i) {
    wgmma(sums, advance_tile(x, QUARTERS[i][0] * XTile::QUARTER_BYTES),
          advance_tile(y, QUARTERS[i][1] * YTile::QUARTER_BYTES), accumulate || i > 0);
  }
}

#if PROMOTE

// The tensor cores truncate as they add, e4m3's to about 14 bits. So each stage starts from zero, and its
// sums are added in ordinary f32, while another warpgroup keeps the tensor cores busy.
template <class Meanwhile>
FUNCTION void multiply_tile(Sums& sums, Stage& stage, int steps, int warpgroup, const Seat& seat, TileWriter&,
                            Meanwhile meanwhile) {
  meanwhile();
  BlockSums fresh = {};
  UNROLL for (int block = 0; block < ROW_BLOCKS; ++block) {
    UNROLL for (int i = 0; i < 4 * OCTETS; ++i) sums[block][i] = 0;
  }
  _Pragma("unroll 1") for (int step = 0; step < steps; ++step, stage.advance()) {
    stage.full().wait(stage.parity);
    UNROLL for (int block = 0; block < ROW_BLOCKS; ++block) {
      pin(fresh);
      wgmma_begin();
      multiply_stage(fresh, stage, warpgroup * ROW_BLOCKS + block, false);
      wgmma_commit();
      wgmma_await<0>();
      pin(fresh);
      if (block == ROW_BLOCKS - 1) release(stage, seat);
      UNROLL for (int i = 0; i < 4 * OCTETS; ++i) sums[block][i] += fresh[i];
    }
  }
}

#else

// One stage's multiplies are always in flight. In their shadow the last tile's results go out, and in the
// last one's, `meanwhile` runs.
template <class Meanwhile>
FUNCTION void multiply_tile(Sums& sums, Stage& stage, int steps, int warpgroup, const Seat& seat,
                            TileWriter& writer, Meanwhile meanwhile) {
  Stage previous = stage;
  UNROLL for (int block = 0; block < ROW_BLOCKS; ++block) pin(sums[block]);
  _Pragma("unroll 1") for (int step = 0; step < steps; ++step, stage.advance()) {
    stage.full().wait(stage.parity);
    wgmma_begin();
    UNROLL for (int block = 0; block < ROW_BLOCKS; ++block) {
      multiply_stage(sums[block], stage, warpgroup * ROW_BLOCKS + block, step > 0);
    }
    wgmma_commit();
    wgmma_await<1>();
    if (step > 0) release(previous, seat);
    previous = stage;
    writer.write_next_piece();
  }
  writer.flush();
  meanwhile();
  wgmma_await<0>();
  UNROLL for (int block = 0; block < ROW_BLOCKS; ++block) pin(sums[block]);
  if (steps > 0) release(previous, seat);
}

#endif
