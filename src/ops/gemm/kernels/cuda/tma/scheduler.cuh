// Which tiles a block computes. Producer and consumers each walk the same list.
#include "cuda/stream_k.cuh"
#include "cuda/tma/ring.cuh"
#include "triangle_layout.h"

// A cluster's tile.
constexpr uint ROWS_TOGETHER = TILE_ROWS * CLUSTER_ROWS, COLUMNS_TOGETHER = TILE_COLUMNS * CLUSTER_COLUMNS;

// GEMMT's triangle is cut into strips that end at the diagonal. A long and a short strip make one row of a
// rectangle, so its tiles can have any shape and still come in the usual order. Where the two do not fill the
// row, the last tiles lie beyond the diagonal, and write nothing.
constexpr bool IS_TRIANGLE = KEEP_LOWER || KEEP_UPPER;
constexpr bool STRIPS_ARE_ROWS = KEEP_LOWER != SWAP;
constexpr uint STRIP_WIDTH = STRIPS_ARE_ROWS ? ROWS_TOGETHER : COLUMNS_TOGETHER;
constexpr uint STRIP_STEP = STRIPS_ARE_ROWS ? COLUMNS_TOGETHER : ROWS_TOGETHER;

FUNCTION void unfold(uint& row, uint& column, uint order) {
  const uint strips = (order - 1) / STRIP_WIDTH + 1, paired = strips & ~1;
  const bool is_alone = 2 * row == paired;
  const uint longer = is_alone ? paired : paired - 1 - row;
  const uint length = TILES_IN_STRIP(longer, STRIP_WIDTH, STRIP_STEP, order);
  const bool is_in_longer = is_alone || column < length;
  const uint strip = is_in_longer ? longer : row, step = is_in_longer ? column : column - length;
  row = STRIPS_ARE_ROWS ? strip : step;
  column = STRIPS_ARE_ROWS ? step : strip;
}

struct Work {
  int output;  // as in gemm.h
  int entry;   // of the batch
  int row, column;
  Share share;  // in steps of TILE_K
};

// Clusters take cluster-sized tiles in turn. The order snakes through bands of `band` tile rows, so that the
// tiles in flight form a compact rectangle whose operands stay in the L2 cache.
struct Scheduler {
  uint tile_rows, tile_columns, band, slices;
  int slice_steps, k_steps;
  uint count;  // of items. With STREAM_K, each job has two, of which the second may be skipped.
  ClusterCoord coord;
  StreamK stream;
  uint order;  // of a triangle

  FUNCTION uint first() const { return blockIdx.x / CLUSTER << STREAM_K; }
  FUNCTION uint next(uint item) const {
    if (!STREAM_K) return item + gridDim.x / CLUSTER;
    const bool runs_on = item % 2 == 0 && stream.share(item / 2, 1).steps > 0;
    return runs_on ? item + 1 : (item / 2 + gridDim.x / CLUSTER) * 2;
  }

  FUNCTION Work at(uint item) const {
    const Share share = STREAM_K ? stream.share(item / 2, item % 2) : share_of_split(item);
    const uint output = share.tile / (tile_rows * tile_columns);
    const uint tile = share.tile % (tile_rows * tile_columns);
    const uint band_index = tile / (band * tile_columns);
    const uint in_band = tile % (band * tile_columns);
    const uint height = min(band, tile_rows - band_index * band);
    uint row = band_index * band + in_band % height;
    uint column = band_index % 2 ? tile_columns - 1 - in_band / height : in_band / height;
    if (IS_TRIANGLE) unfold(row, column, order);

    return {(int)output, (int)(output / slices), (int)(row * CLUSTER_ROWS + coord.row) * TILE_ROWS,
            (int)(column * CLUSTER_COLUMNS + coord.column) * TILE_COLUMNS, share};
  }

  FUNCTION Share share_of_split(uint tile) const {
    const int start = tile / (tile_rows * tile_columns) % slices * slice_steps;
    const int length = min(slice_steps, k_steps - start);
    const int begin = length * coord.split / CLUSTER_K;
    const int end = length * (coord.split + 1) / CLUSTER_K;
    return {tile, start + begin, end - begin};
  }
};

FUNCTION Scheduler make_scheduler(uint rows, uint columns, uint k, uint batch, uint slices, uint slice_k,
                                  uint band, uint fold, const StreamK& stream) {
  const uint tile_rows = (rows - 1) / (IS_TRIANGLE ? 2 * STRIP_WIDTH : ROWS_TOGETHER) + 1;
  const uint tile_columns = IS_TRIANGLE ? fold : (columns - 1) / COLUMNS_TOGETHER + 1;
  return {tile_rows,
          tile_columns,
          min(band, tile_rows),
          slices,
          (int)((slice_k - 1) / TILE_K + 1),
          (int)((k - 1) / TILE_K + 1),
          STREAM_K ? 2 * stream.jobs() : tile_rows * tile_columns * batch * slices,
          cluster_coord(),
          stream,
          rows};
}
