// Cholesky of small matrices, each in the registers of a team of lanes. Lane l holds rows l, l + TEAM, and so
// on, and a finished column reaches the other lanes by shuffles.
// Constants: ORDER, BY_ROWS, TEAM and THREADS.
#include "cholesky_layout.h"
#include "cuda/warp.cuh"
#include "portable/factor.h"

static_assert(32 % TEAM == 0 && THREADS % 32 == 0, "teams fill whole warps");

constexpr int ROWS = (ORDER + TEAM - 1) / TEAM;
constexpr int PITCH = ORDER | 1;

using Rows = Value[ROWS][ORDER];

// Calls `visit(r, row, column)` for the elements of this lane's rows that lie in the lower triangle. The
// upper triangle of the same rows is the lower one of the transpose.
template <bool UPPER>
FUNCTION void for_triangle(const auto& visit) {
  UNROLL for (int column = 0; column < ORDER; ++column) {
    UNROLL for (int r = 0; r < ROWS; ++r) {
      if (UPPER ? r * TEAM > column : (r + 1) * TEAM <= column) continue;
      const int row = r * TEAM + threadIdx.x % TEAM;
      if (UPPER ? row <= column : row >= column && row < ORDER) visit(r, row, column);
    }
  }
}

// Returns the first column that fails, counted from 1, or 0. The diagonal's roots are taken at the end, where
// every lane has one to take.
FUNCTION int factor(Rows& rows, Real (&roots)[ROWS], bool nan_fails) {
  int failed = 0;
  UNROLL for (int j = 0; j < ORDER; ++j) {
    const Real pivot = real_part(from_lane<TEAM>(rows[j / TEAM][j], j % TEAM)), reciprocal = rsqrt(pivot);
    if (IS_FAILURE(pivot, nan_fails) && failed == 0) failed = j + 1;
    if (threadIdx.x % TEAM == j % TEAM) roots[j / TEAM] = pivot;
    UNROLL for (int r = j / TEAM; r < ROWS; ++r) rows[r][j] = times_real(rows[r][j], reciprocal);
    UNROLL for (int k = j + 1; k < ORDER; ++k) {
      const Value mirrored = conjugate(from_lane<TEAM>(rows[k / TEAM][j], k % TEAM));
      UNROLL for (int r = k / TEAM; r < ROWS; ++r) rows[r][k] =
          minus_product(rows[r][k], rows[r][j], mirrored);
    }
  }
  UNROLL for (int r = 0; r < ROWS; ++r) roots[r] = sqrt(roots[r]);
  return failed;
}

KERNEL(THREADS) potrf_warp(POTRF_BATCH_PARAMETERS) {
  // Lanes must run down the stored columns, so an upper triangle is transposed on its way in and out.
  __shared__ Value transposed[THREADS / TEAM][BY_ROWS ? ORDER * PITCH : 1];
  Value* const staged = transposed[threadIdx.x / TEAM];
  const Index entry = block_index() * (THREADS / TEAM) + threadIdx.x / TEAM;
  await_previous_kernel();
  // A team past the end of the batch still takes part in the shuffles.
  Value* const matrix = matrix_at(Value, a, min(entry, batch - 1));

  Rows rows = {};
  if (entry < batch && BY_ROWS) {
    for_triangle<true>(
        [&](int, int row, int column) { staged[column + row * PITCH] = matrix[row + column * a.ld]; });
  }
  if (BY_ROWS) __syncwarp();
  if (entry < batch) {
    for_triangle<false>([&](int r, int row, int column) {
      rows[r][column] = BY_ROWS ? staged[row + column * PITCH] : matrix[row + column * a.ld];
    });
  }

  Real roots[ROWS] = {};
  const int failed = factor(rows, roots, NAN_FAILS);

  if (entry < batch) {
    for_triangle<false>([&](int r, int row, int column) {
      Value& element = BY_ROWS ? staged[row + column * PITCH] : matrix[row + column * a.ld];
      element = row == column ? make_value(roots[r], 0) : rows[r][column];
    });
    if (threadIdx.x % TEAM == 0) *matrix_at(int, info, entry) = failed;
  }
  if (BY_ROWS) __syncwarp();
  if (entry < batch && BY_ROWS) {
    for_triangle<true>(
        [&](int, int row, int column) { matrix[row + column * a.ld] = staged[column + row * PITCH]; });
  }
}
