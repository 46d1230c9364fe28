// The thread that keeps the ring of stages filled.
#include "cuda/tma/scheduler.cuh"

// A kernel may have more than X and Y to send through the ring.
struct OnlyOperands {
  FUNCTION void start() {}
  FUNCTION void before_step(const Work& work, int steps_left) const {}
  FUNCTION void after_tile(const Work& work, Stage& stage) const {}
};

template <class Extra = OnlyOperands>
FUNCTION void produce(const Scheduler& scheduler, Work work, Operand x, Operand y, Extra extra = {}) {
  const ClusterCoord coord = scheduler.coord;
  ushort same_rows = 0, same_columns = 0;
  UNROLL for (int i = 0; i < CLUSTER_COLUMNS; ++i) same_rows |=
      1 << (coord.split * MULTICAST_BLOCKS + i * CLUSTER_ROWS + coord.row);
  UNROLL for (int i = 0; i < CLUSTER_ROWS; ++i) same_columns |=
      1 << (coord.split * MULTICAST_BLOCKS + coord.column * CLUSTER_ROWS + i);

  const int stage_bytes = XTile::BOXES * CLUSTER_COLUMNS * x.lines * XTile::LINE +
                          YTile::BOXES * CLUSTER_ROWS * y.lines * YTile::LINE;
  Stage stage;
  await_previous_kernel();
  extra.start();
  // Every other tile runs through K backwards, starting on what the last wave left in the L2 cache.
  bool backwards = false;
  for (uint item = scheduler.first();; work = scheduler.at(item), backwards = !backwards) {
    const int steps = work.share.steps;
    backwards |= STREAM_K && steps < scheduler.k_steps;  // see `StreamK::share`
    _Pragma("unroll 1") for (int step = 0; step < steps; ++step, stage.advance()) {
      const int k = (work.share.first_step + (backwards ? steps - 1 - step : step)) * TILE_K;
      extra.before_step(work, steps - step);
      stage.empty().wait(stage.parity ^ 1);
      stage.full().arrive_expecting(stage_bytes);
      XTile::load<CLUSTER_COLUMNS>(stage.x_tile(), x, work.row, k, work.entry, coord.column, same_rows,
                                   stage.full());
      YTile::load<CLUSTER_ROWS>(stage.y_tile(), y, work.column, k, work.entry, coord.row, same_columns,
                                stage.full());
    }
    extra.after_tile(work, stage);
    item = scheduler.next(item);
    if (item >= scheduler.count) break;
  }
  // The block must not leave while other blocks' releases are still on their way to it.
  _Pragma("unroll 1") for (int i = 0; MULTICAST_BLOCKS > 1 && i < STAGES; ++i, stage.advance()) stage.empty()
      .wait(stage.parity ^ 1);
}
