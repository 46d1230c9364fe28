// Cholesky of very small matrices, each in the registers of one thread.
// Constants: ORDER, BY_ROWS, DENSE, and those of `staged_batch.h`, with MATRICES equal to THREADS.
#include "cholesky_layout.h"
#include "portable/staged_batch.h"

#define PITCH (ORDER * ORDER | 1)  // odd, so that the threads of a warp use different banks

FUNCTION bool is_stored(Place at) { return BY_ROWS ? at.row <= at.column : at.row >= at.column; }
FUNCTION int offset_of(int row, int column) { return BY_ROWS ? column + row * ORDER : row + column * ORDER; }

// Returns the first column that fails, counted from 1, or 0.
FUNCTION int factor(LOCAL Value* matrix, bool nan_fails) {
  Value l[ORDER][ORDER];
  int failed = 0;
  UNROLL for (int j = 0; j < ORDER; ++j) {
    UNROLL for (int i = j; i < ORDER; ++i) {
      l[i][j] = matrix[offset_of(i, j)];
      UNROLL for (int k = 0; k < j; ++k) l[i][j] = minus_product(l[i][j], l[i][k], conjugate(l[j][k]));
    }
    const Real pivot = real_part(l[j][j]), root = sqrt(pivot), reciprocal = 1 / root;
    if (IS_FAILURE(pivot, nan_fails) && failed == 0) failed = j + 1;
    UNROLL for (int i = j; i < ORDER; ++i) {
      l[i][j] = i == j ? make_value(root, 0) : times_real(l[i][j], reciprocal);
      matrix[offset_of(i, j)] = l[i][j];
    }
  }
  return failed;
}

KERNEL(THREADS) potrf_thread(POTRF_BATCH_PARAMETERS) {
  SHARED Value staged[MATRICES * PITCH];
  const Index first = block_index() * MATRICES;
  const int matrices = matrices_from(first, batch);
  await_previous_kernel();
  FOR_EACH_TURN(turn, ORDER, ORDER) {
    const Place at = place_of(turn, matrices, ORDER, ORDER);
    const Value element = is_stored(at) ? *address_of(a, DENSE, first, at) : ZERO;
    staged[at.matrix * PITCH + at.row + at.column * ORDER] = element;
  }
  sync_block();
  if (thread_index() < matrices)
    *matrix_at(int, info, first + thread_index()) = factor(staged + thread_index() * PITCH, NAN_FAILS);
  sync_block();
  FOR_EACH_TURN(turn, ORDER, ORDER) {
    const Place at = place_of(turn, matrices, ORDER, ORDER);
    if (is_stored(at))
      *address_of(a, DENSE, first, at) = staged[at.matrix * PITCH + at.row + at.column * ORDER];
  }
}
