// Which tiles a block computes. Producer and consumers each walk the same list.
#include "cuda/stream_k.cuh"
#include "cuda/tma/ring.cuh"

#define IS_TRIANGLE (KEEP_LOWER || KEEP_UPPER)
#if IS_TRIANGLE
// GEMMT's cluster-sized tiles come in the order of tile_order.h, which speaks of D's rows and columns.
constexpr uint TILE_M = SWAP ? TILE_COLUMNS * CLUSTER_COLUMNS : TILE_ROWS * CLUSTER_ROWS;
constexpr uint TILE_N = SWAP ? TILE_ROWS * CLUSTER_ROWS : TILE_COLUMNS * CLUSTER_COLUMNS;
#include "portable/tile_order.h"
#endif

struct Work {
  int output;  // as in gemm.h
  int entry;   // of the batch
  int row, column;
  Share share;  // in steps of TILE_K
};

// Clusters take cluster-sized tiles in turn. The order snakes through bands of `band` tile rows, so that the
// tiles in flight form a compact rectangle whose operands stay in the L2 cache.
struct Scheduler {
  uint tile_rows, tile_columns, band, slices;  // a triangle's tiles count as one column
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
#if IS_TRIANGLE
    const TilePlace place = place_in_triangle(tile, order);
    const uint row = SWAP ? place.column / TILE_N : place.row / TILE_M;
    const uint column = SWAP ? place.row / TILE_M : place.column / TILE_N;
#else
    const uint band_index = tile / (band * tile_columns);
    const uint in_band = tile % (band * tile_columns);
    const uint height = min(band, tile_rows - band_index * band);
    const uint row = band_index * band + in_band % height;
    const uint column = band_index % 2 ? tile_columns - 1 - in_band / height : in_band / height;
#endif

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
                                  uint band, const StreamK& stream) {
#if IS_TRIANGLE
  const uint tile_rows = tiles_in_triangle(rows), tile_columns = 1;
#else
  const uint tile_rows = (rows - 1) / (TILE_ROWS * CLUSTER_ROWS) + 1;
  const uint tile_columns = (columns - 1) / (TILE_COLUMNS * CLUSTER_COLUMNS) + 1;
#endif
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
