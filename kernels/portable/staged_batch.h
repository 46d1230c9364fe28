// For kernels in which a thread works on a whole small matrix. Neighbouring threads would then touch
// far-apart addresses, so the block first copies its MATRICES matrices to shared memory, an element a thread.
// Constants: MATRICES and THREADS.
#include "portable/factor.h"

// One element of the block's matrices.
typedef struct {
  int index;  // counting through the matrices, column by column
  int matrix, row, column;
} Place;

// Past the block's last element, the place stays there: a load needs no test, and a store repeats that one.
FUNCTION Place place_of(int turn, int matrices, int rows, int columns) {
  const uint index = min(turn * THREADS + thread_index(), matrices * rows * columns - 1);
  const Place at = {(int)index, (int)(index / (rows * columns)), (int)(index % rows),
                    (int)(index / rows % columns)};
  return at;
}

// Visits this thread's share of the elements. Unrolling puts many loads in flight at once.
#define FOR_EACH_TURN(turn, rows, columns)                                                                \
  _Pragma("unroll 16") for (int turn = 0; turn < (MATRICES * (rows) * (columns) + THREADS - 1) / THREADS; \
                            ++turn)

// A dense batch has no gaps and no table, so an element's index is its offset.
#define address_of(x, is_dense, first_entry, at)            \
  ((is_dense) ? matrix_at(Value, x, first_entry) + at.index \
              : matrix_at(Value, x, (first_entry) + at.matrix) + at.row + at.column * ld_of(x))

FUNCTION int matrices_from(Index first_entry, Index batch) {
  return batch - first_entry < MATRICES ? (int)(batch - first_entry) : MATRICES;
}
