// The update that follows one panel: C -= L U, at most 32 deep, on Hopper's f64 tensor cores.
//
// So shallow a product is over before a pipeline would fill, and what counts is the time from the first load
// to the last store. So fragments come straight from memory, with no shared memory and no barrier.
#include "cuda/f64_atom.cuh"
#include "lu_layout.h"

constexpr int BLOCK_ROWS = GETRF_UPDATE_ROWS(IS_COMPLEX), BLOCK_COLUMNS = GETRF_UPDATE_COLUMNS;
constexpr int WARP_ROWS = BLOCK_ROWS / (GETRF_UPDATE_THREADS / 32);
constexpr int ATOMS_M = WARP_ROWS / 16, ATOMS_N = BLOCK_COLUMNS / 8;

FUNCTION void for_each_sum(Sum (&sums)[ATOMS_M][ATOMS_N], const auto& visit) {
  UNROLL for (int j = 0; j < ATOMS_N; ++j) {
    UNROLL for (int i = 0; i < ATOMS_M; ++i)
        for_sum([&](int e, int row, int column) { visit(sums[i][j], e, 16 * i + row, 8 * j + column); });
  }
}

KERNEL(GETRF_UPDATE_THREADS) getrf_update(GETRF_UPDATE_PARAMETERS) {
  const uint row_blocks = (rows + BLOCK_ROWS - 1) / BLOCK_ROWS;
  const uint column_blocks = (columns + BLOCK_COLUMNS - 1) / BLOCK_COLUMNS;
  const uint entry = blockIdx.x / row_blocks / column_blocks;
  const Index top = blockIdx.x % row_blocks * BLOCK_ROWS + threadIdx.x / 32 * WARP_ROWS;
  const Index left = blockIdx.x / row_blocks % column_blocks * BLOCK_COLUMNS;
  const int own_rows = rows - top, own_columns = columns - left;
  await_previous_kernel();
  if (own_rows <= 0) return;
  const Value* const lower = matrix_at(const Value, l, entry) + top;
  const Value* const upper = matrix_at(const Value, u, entry) + left * u.ld;
  Value* const result = matrix_at(Value, c, entry) + top + left * c.ld;

  Sum sums[ATOMS_M][ATOMS_N];
  for_each_sum(sums, [&](Sum& sum, int e, int row, int column) {
    sum.set(e, negate(row < own_rows && column < own_columns ? result[row + column * c.ld] : ZERO));
  });

  UNROLL for (int first = 0; first < GETRF_UPDATE_DEPTH; first += 8) {
    Left lefts[ATOMS_M];
    UNROLL for (int i = 0; i < ATOMS_M; ++i) {
      lefts[i] = left_of([&](int r, int k) {
        return 16 * i + r < own_rows && first + k < depth ? lower[16 * i + r + (first + k) * l.ld] : ZERO;
      });
    }
    UNROLL for (int j = 0; j < ATOMS_N; ++j) {
      const Right right = right_of([&](int k, int r) {
        return 8 * j + r < own_columns && first + k < depth ? upper[first + k + (8 * j + r) * u.ld] : ZERO;
      });
      UNROLL for (int i = 0; i < ATOMS_M; ++i) sums[i][j] = plus_product(sums[i][j], lefts[i], right);
    }
  }

  for_each_sum(sums, [&](Sum& sum, int e, int row, int column) {
    if (row < own_rows && column < own_columns) result[row + column * c.ld] = sum.negated(e);
  });
}
