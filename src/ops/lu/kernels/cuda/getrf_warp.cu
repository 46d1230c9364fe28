// LU of small matrices, each in the registers of a team of lanes: a row a lane, with the pivot's row passed
// on by shuffles. Constants: ROWS, COLUMNS, TEAM, THREADS and WIDE_PIVOTS.
#include "cuda/pivot_search.cuh"
#include "lu_layout.h"

static_assert(32 % TEAM == 0 && THREADS % 32 == 0, "teams fill whole warps");
static_assert(ROWS <= TEAM, "a lane holds one row");

constexpr int STEPS = ROWS < COLUMNS ? ROWS : COLUMNS;

KERNEL(THREADS) getrf_warp(GETRF_BATCH_PARAMETERS) {
  const int lane = threadIdx.x % TEAM;
  const Index entry = block_index() * (THREADS / TEAM) + threadIdx.x / TEAM;
  await_previous_kernel();
  // A team past the end of the batch still takes part in the shuffles.
  Value* const matrix = matrix_at(Value, a, min(entry, batch - 1));
  const bool has_row = lane < ROWS && entry < batch;
  Value row[COLUMNS];
  UNROLL for (int k = 0; k < COLUMNS; ++k) row[k] = has_row ? matrix[lane + k * a.ld] : ZERO;

  int position = lane < ROWS ? lane : -1, own_partner = 0, failed = 0;
  UNROLL for (int j = 0; j < STEPS; ++j) {
    const int winner = winning_lane<TEAM>(bid_of(row[j], position, j, lane));
    const int partner = __shfl_sync(WHOLE_WARP, position, winner, TEAM);
    const Value pivot = from_lane<TEAM>(row[j], winner);
    if (lane == j) own_partner = partner;
    if (is_zero(pivot) && failed == 0) failed = j + 1;
    position = after_interchange(position, j, partner);

    const Value multiplier = divided(row[j], quick_divisor_of(is_zero(pivot) ? ONE : pivot));
    if (position > j) row[j] = multiplier;
    UNROLL for (int k = j + 1; k < COLUMNS; ++k) {
      const Value upper = from_lane<TEAM>(row[k], winner);
      if (position > j) row[k] = minus_product(row[k], multiplier, upper);
    }
  }

  if (!has_row) return;
  UNROLL for (int k = 0; k < COLUMNS; ++k) matrix[position + k * a.ld] = row[k];
  if (lane < STEPS) matrix_at(Pivot, pivots, entry)[lane] = own_partner + 1;
  if (lane == 0) *matrix_at(int, info, entry) = failed;
}
