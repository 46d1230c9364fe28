// What `portable/lu_swap.cl` does after a panel, with a lane for each of the panel's pivots: the interchanges
// in all other columns, and substitution in those to the right. It needs no shared memory and no barrier.
// Constants: DEPTH (at least `count`), COLUMNS (for each warp) and WIDE_PIVOTS.
#include "cuda/warp.cuh"
#include "lu_layout.h"
#include "portable/factor.h"

static_assert(DEPTH <= 32, "a lane has one row");

KERNEL(GETRF_SOLVE_THREADS) getrf_solve(LU_SWAP_PARAMETERS) {
  const int lane = lane_index(), top = first, swaps = count;
  const uint left_groups = (left + COLUMNS - 1) / COLUMNS,
             groups = left_groups + (right + COLUMNS - 1) / COLUMNS;
  const uint blocks = (groups - 1) / (GETRF_SOLVE_THREADS / 32) + 1, entry = blockIdx.x / blocks;
  const uint group = pinned(blockIdx.x % blocks * (GETRF_SOLVE_THREADS / 32) + threadIdx.x / 32);
  const bool solves = group >= left_groups;
  const Index start = solves ? left + gap + (Index)(group - left_groups) * COLUMNS : (Index)group * COLUMNS;
  const int columns = min((Index)COLUMNS, (solves ? left + gap + right : left) - start);
  await_previous_kernel();
  if (group >= groups) return;

  const int partner = lane < swaps ? partner_of(matrix_at(const Pivot, pivots, entry), top + lane, rows) : -1;
  Value multipliers[DEPTH];
  const Value* in_l = matrix_at(const Value, a, entry) + lane;
  const int known = solves && lane < swaps ? lane : 0;
  UNROLL for (int j = 0; j < DEPTH - 1; ++j, in_l = stepped(in_l, a.ld)) multipliers[j] =
      j < known ? *in_l : ZERO;

  // Going back through the interchanges: what ends in this lane's row, and what ends in its partner's.
  int arriving = partner, leaving = partner;
  UNROLL for (int j = DEPTH - 1; j >= 0; --j) {
    const int other = __shfl_sync(WHOLE_WARP, partner, j);
    if (other == arriving && j < lane) arriving = top + j;
    if (other == leaving) leaving = top + j;
  }

  Value* const matrix = matrix_at(Value, b, entry) + start * b.ld;
  const int own_columns = lane < swaps ? columns : 0, partners_columns = partner >= top + swaps ? columns : 0;
  Value x[COLUMNS], displaced[COLUMNS];
  Value* column = matrix;
  UNROLL for (int k = 0; k < COLUMNS; ++k, column = stepped(column, b.ld)) {
    x[k] = k < own_columns ? column[arriving] : ZERO;
    displaced[k] = k < partners_columns ? column[leaving] : ZERO;
  }
  __syncwarp();
  column = matrix + partner;
  UNROLL for (int k = 0; k < COLUMNS; ++k, column = stepped(column, b.ld)) {
    if (k < partners_columns) *column = displaced[k];
  }

  UNROLL for (int j = 0; j < DEPTH - 1; ++j) {
    if (!solves) break;
    UNROLL for (int k = 0; k < COLUMNS; ++k) {
      const Value solved = from_lane(x[k], j);
      if (lane > j) x[k] = minus_product(x[k], multipliers[j], solved);
    }
  }
  column = matrix + top + lane;
  UNROLL for (int k = 0; k < COLUMNS; ++k, column = stepped(column, b.ld)) {
    if (k < own_columns) *column = x[k];
  }
}
