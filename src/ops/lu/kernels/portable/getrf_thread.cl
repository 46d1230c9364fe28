// LU of very small matrices, each in the registers of one thread.
// Constants: ROWS, COLUMNS, DENSE, WIDE_PIVOTS, and those of `staged_batch.h`, with MATRICES equal to
// THREADS.
#include "lu_layout.h"
#include "portable/staged_batch.h"

#define STEPS (ROWS < COLUMNS ? ROWS : COLUMNS)
#define PITCH (ROWS * COLUMNS | 1)  // odd, so that the threads of a warp use different banks

// Returns the first column whose pivot is 0, counted from 1, or 0.
FUNCTION int factor(LOCAL Value* matrix, GLOBAL Pivot* pivots) {
  Value x[ROWS * COLUMNS];
  UNROLL for (int i = 0; i < ROWS * COLUMNS; ++i) x[i] = matrix[i];
  int failed = 0;
  UNROLL for (int j = 0; j < STEPS; ++j) {
    int best = j;
    Real largest = magnitude(x[j + j * ROWS]);
    UNROLL for (int i = j + 1; i < ROWS; ++i) {
      const Real size = magnitude(x[i + j * ROWS]);
      best = size > largest ? i : best;
      largest = size > largest ? size : largest;
    }
    pivots[j] = best + 1;
    // Registers cannot be indexed at run time, so every row is offered the swap.
    UNROLL for (int i = j + 1; i < ROWS; ++i) {
      UNROLL for (int k = 0; k < COLUMNS; ++k) {
        const Value upper = x[j + k * ROWS], lower = x[i + k * ROWS];
        x[j + k * ROWS] = i == best ? lower : upper;
        x[i + k * ROWS] = i == best ? upper : lower;
      }
    }
    if (largest == 0 && failed == 0) failed = j + 1;
    const Divisor pivot = divisor_of(largest == 0 ? ONE : x[j + j * ROWS]);
    UNROLL for (int i = j + 1; i < ROWS; ++i) {
      x[i + j * ROWS] = divided(x[i + j * ROWS], pivot);
      UNROLL for (int k = j + 1; k < COLUMNS; ++k) x[i + k * ROWS] =
          minus_product(x[i + k * ROWS], x[i + j * ROWS], x[j + k * ROWS]);
    }
  }
  UNROLL for (int i = 0; i < ROWS * COLUMNS; ++i) matrix[i] = x[i];
  return failed;
}

KERNEL(THREADS) getrf_thread(GETRF_BATCH_PARAMETERS) {
  SHARED Value staged[MATRICES * PITCH];
  const Index first = block_index() * MATRICES, entry = first + thread_index();
  const int matrices = matrices_from(first, batch);
  await_previous_kernel();
  FOR_EACH_TURN(turn, ROWS, COLUMNS) {
    const Place at = place_of(turn, matrices, ROWS, COLUMNS);
    staged[at.matrix * PITCH + at.row + at.column * ROWS] = *address_of(a, DENSE, first, at);
  }
  sync_block();
  if (entry < batch)
    *matrix_at(int, info, entry) = factor(staged + thread_index() * PITCH, matrix_at(Pivot, pivots, entry));
  sync_block();
  FOR_EACH_TURN(turn, ROWS, COLUMNS) {
    const Place at = place_of(turn, matrices, ROWS, COLUMNS);
    *address_of(a, DENSE, first, at) = staged[at.matrix * PITCH + at.row + at.column * ROWS];
  }
}
