// Cholesky of one diagonal block for each work-group, a column at a time, in shared memory.
// Constants: BLOCK (the largest order) and THREADS.
#include "cholesky_layout.h"
#include "portable/factor.h"

// The threads form a grid of LANES rows by GROUPS columns.
#define LANES (THREADS < 16 ? THREADS : 16)
#define GROUPS (THREADS / LANES)

#define FOR_TRIANGLE(row, column, from, order)                                           \
  for (int column = (from) + thread_index() / LANES; column < (order); column += GROUPS) \
    for (int row = column + thread_index() % LANES; row < (order); row += LANES)

KERNEL(THREADS) potrf_block(POTRF_BLOCK_PARAMETERS) {
  SHARED Value columns[BLOCK][BLOCK];
  await_previous_kernel();
  GLOBAL Value* matrix = matrix_at(Value, a, block_index());
  const Index row_step = by_rows ? ld_of(a) : 1, column_step = by_rows ? 1 : ld_of(a);
  const int n = (int)order;
  FOR_TRIANGLE(i, j, 0, n) columns[j][i] = matrix[i * row_step + j * column_step];

  int failed = 0;
  for (int k = 0; k < n; ++k) {
    sync_block();
    const Real pivot = real_part(columns[k][k]), reciprocal = 1 / sqrt(pivot);
    if (IS_FAILURE(pivot, NAN_FAILS) && failed == 0) failed = k + 1;
    for (int i = k + 1 + thread_index(); i < n; i += THREADS)
      columns[k][i] = times_real(columns[k][i], reciprocal);
    sync_block();
    FOR_TRIANGLE(i, j, k + 1, n)
    columns[j][i] = minus_product(columns[j][i], columns[k][i], conjugate(columns[k][j]));
  }
  sync_block();

  // The diagonal still holds the pivots.
  FOR_TRIANGLE(i, j, 0, n) {
    matrix[i * row_step + j * column_step] =
        i == j ? make_value(sqrt(real_part(columns[j][j])), 0) : columns[j][i];
  }
  if (thread_index() == 0) report_failure(matrix_at(int, info, block_index()), first, failed);
}
