// The reference product: adds to `sums` the product of two factors from `expand.cl`. A thread takes one tile
// over one slice of K. Constants: ROWS and COLUMNS of a tile, and COMPENSATED.
//
// A compensated sum starts at `anchor`, which is several times any partial sum. What a step adds to it is
// then exactly the difference of two sums, and what the step rounded away is kept in a second sum.
#include "check/matrix.h"

// Tiles that follow each other share a panel of the left factor, and a few of the right.
#define BAND 8

typedef struct __attribute__((aligned(16))) {
  Real at[ROWS];
} LeftStep;

typedef struct __attribute__((aligned(16))) {
  Real at[COLUMNS];
} RightStep;

KERNEL(THREADS)
check_multiply(Index tiles, Index rows, Index columns, Index batch, Index depth, Index slices, Index anchor,
               MATRIX(left), MATRIX(right), MATRIX(sums)) {
  await_previous_kernel();
  const Index tile = block_index() * THREADS + thread_index();
  if (tile >= tiles) return;
  const Index row_tiles = (rows + ROWS - 1) / ROWS, column_tiles = (columns + COLUMNS - 1) / COLUMNS;
  const Index output = tile / (row_tiles * column_tiles), within = tile % (row_tiles * column_tiles);
  const Index band_start = within / (row_tiles * BAND) * BAND, in_band = within % (row_tiles * BAND);
  const Index band = column_tiles - band_start < BAND ? column_tiles - band_start : BAND;
  const Index row_tile = in_band / band, column_tile = band_start + in_band % band;
  const Index entry = output % batch, slice = output / batch;

  GLOBAL const LeftStep* x = matrix_at(const LeftStep, left, 0) + (entry * row_tiles + row_tile) * depth;
  GLOBAL const RightStep* y =
      matrix_at(const RightStep, right, 0) + (entry * column_tiles + column_tile) * depth;
  const Real start = COMPENSATED ? real_of(anchor) : 0;
  Real high[COLUMNS * ROWS], low[COLUMNS * ROWS];
  UNROLL for (int e = 0; e < COLUMNS * ROWS; ++e) {
    high[e] = start;
    low[e] = 0;
  }

  const Index end = depth * (slice + 1) / slices;
  for (Index p = depth * slice / slices; p < end; ++p) {
    const LeftStep a = x[p];
    const RightStep b = y[p];
    UNROLL for (int e = 0; e < COLUMNS * ROWS; ++e) {
      const Real next = fma(a.at[e % ROWS], b.at[e / ROWS], high[e]);
      if (COMPENSATED) low[e] += fma(a.at[e % ROWS], b.at[e / ROWS], high[e] - next);
      high[e] = next;
    }
  }

  // Sums are kept in whole tiles, too.
  GLOBAL Real* out = matrix_at(Real, sums, 0) +
                     ((output * column_tiles + column_tile) * row_tiles + row_tile) * (COLUMNS * ROWS);
  UNROLL for (int e = 0; e < COLUMNS * ROWS; ++e) out[e] += (high[e] - start) + low[e];
}
