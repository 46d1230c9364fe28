// Which tiles a block computes. Producer and consumers each walk the same list.
#include "cuda/hopper/layout.cuh"

struct Work {
  int output;  // as in gemm.h
  int entry;   // of the batch
  int row, column;
  int first_step, steps;  // of TILE_K
};

// Clusters take cluster-sized tiles in turn. The order snakes through bands of `band` tile rows, so that the
// tiles in flight form a compact patch whose operands stay in the L2 cache.
struct Scheduler {
  uint tile_rows, tile_columns, band, slices;
  int slice_steps, k_steps;
  uint count;
  Seat seat;

  FUNCTION uint first() const { return blockIdx.x / CLUSTER; }
  FUNCTION uint next(uint item) const { return item + gridDim.x / CLUSTER; }

  FUNCTION Work at(uint item) const {
    const uint output = item / (tile_rows * tile_columns);
    const uint tile = item % (tile_rows * tile_columns);
    const uint band_index = tile / (band * tile_columns);
    const uint in_band = tile % (band * tile_columns);
    const uint height = min(band, tile_rows - band_index * band);
    const uint row = band_index * band + in_band % height;
    const uint column = band_index % 2 ? tile_columns - 1 - in_band / height : in_band / height;

    const int start = output % slices * slice_steps;
    const int length = min(slice_steps, k_steps - start);
    const int begin = length * seat.plane / CLUSTER_K;
    const int end = length * (seat.plane + 1) / CLUSTER_K;
    return {(int)output,
            (int)(output / slices),
            (int)(row * CLUSTER_ROWS + seat.row) * TILE_ROWS,
            (int)(column * CLUSTER_COLUMNS + seat.column) * TILE_COLUMNS,
            start + begin,
            end - begin};
  }
};

FUNCTION Scheduler make_scheduler(uint rows, uint columns, uint k, uint batch, uint slices, uint slice_k,
                                  uint band) {
  const uint tile_rows = (rows - 1) / (TILE_ROWS * CLUSTER_ROWS) + 1;
  const uint tile_columns = (columns - 1) / (TILE_COLUMNS * CLUSTER_COLUMNS) + 1;
  return {tile_rows,
          tile_columns,
          min(band, tile_rows),
          slices,
          (int)((slice_k - 1) / TILE_K + 1),
          (int)((k - 1) / TILE_K + 1),
          tile_rows * tile_columns * batch * slices,
          seat_in_cluster()};
}
