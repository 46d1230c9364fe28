// Writes out both triangles of a symmetric or Hermitian matrix. A block takes a square tile, so that the half
// that is read across its columns still uses whole cache lines.
#include "portable/level3/symmetric.h"

#define STEPS (TILE * TILE / THREADS)

KERNEL(THREADS) mirror_triangle(MATRIX(a), MATRIX(full), Index order, Index options) {
  const Index tiles = (order + TILE - 1) / TILE;
  const Index entry = block_index() / (tiles * tiles), tile = block_index() - entry * tiles * tiles;
  const Index first_row = tile % tiles * TILE, first_column = tile / tiles * TILE;
  await_previous_kernel();
  GLOBAL const Value* from = matrix_at(const Value, a, entry);
  GLOBAL Value* to = matrix_at(Value, full, entry);

  Value values[STEPS];
  for (int step = 0; step < STEPS; ++step) {
    const int at = step * THREADS + thread_index();
    const Index row = first_row + at % TILE, column = first_column + at / TILE;
    if (row < order && column < order) values[step] = symmetric_at(from, ld_of(a), row, column, options);
  }
  for (int step = 0; step < STEPS; ++step) {
    const int at = step * THREADS + thread_index();
    const Index row = first_row + at % TILE, column = first_column + at / TILE;
    if (row < order && column < order) to[row + column * ld_of(full)] = values[step];
  }
}
