// Ends a Gram product: writes both triangles of D from the lower triangle of its sums.
//
// `sums` starts at element (first, first) of the product and has `width` columns. It may lie in D. A block
// takes a square tile through shared memory, so that the mirrored half is written down its columns too.
// Constants: HERMITIAN; IS_FINISHED where `sums` is D and already holds its lower triangle; the epilogue's.
#include "gram_layout.h"
#include "portable/epilogue.h"

#if IS_FINISHED
typedef Out Sum;
FUNCTION void write_lower(const Epilogue* e, Sum sum, Index row, Index column) {}
FUNCTION void write_upper(const Epilogue* e, Sum sum, Index row, Index column) {
  e->d[row + column * e->ldd] = sum;
}
#else
typedef Value Sum;
#define write_lower store_result
FUNCTION void write_upper(const Epilogue* e, Sum sum, Index row, Index column) {
  store_result(e, HERMITIAN ? conjugate(sum) : sum, row, column);
}
#endif

// Neighbouring threads go along a column of D, and so does a CPU's one thread. A fixed number of turns lets a
// thread's loads be in flight together.
#define LANES (THREADS < TILE ? THREADS : TILE)
#define LINES (THREADS / LANES)
#define FOR_EACH_IN_TILE(along, line)                                                           \
  for (int turn = 0, line = thread_index() / LANES; turn < TILE / LINES; ++turn, line += LINES) \
    for (int step = 0, along = thread_index() % LANES; step < TILE / LANES; ++step, along += LANES)

KERNEL(THREADS) both_triangles(BOTH_TRIANGLES_PARAMETERS) {
  SHARED Sum tile[TILE][TILE + 1];  // the spare element spreads a row over the banks
  const uint down = (n - first + TILE - 1) / TILE, across = (width + TILE - 1) / TILE;
  const uint block = block_index(), entry = block / (down * across);
  const Index top = (Index)(block % down) * TILE, left = (Index)(block / down % across) * TILE;
  await_previous_kernel();
  if (top < left) return;

  // Element (i, j) of the tile is on the diagonal where j is i + `diagonal`.
  const int rows = min(n - first - top, (Index)TILE), columns = min(width - left, (Index)TILE);
  const int diagonal = min(top - left, (Index)TILE);
  GLOBAL const Sum* from = matrix_at(const Sum, sums, entry) + top + left * ld_of(sums);
  FOR_EACH_IN_TILE(i, j) {
    if (i < rows && j < columns && j <= i + diagonal) tile[j][i] = from[i + j * ld_of(sums)];
  }
  sync_block();

  const Epilogue epilogue = epilogue_of((Index)entry);
  FOR_EACH_IN_TILE(i, j) {
    if (i < rows && j < columns && j <= i + diagonal)
      write_lower(&epilogue, tile[j][i], first + top + i, first + left + j);
  }
  FOR_EACH_IN_TILE(j, i) {
    if (i < rows && j < columns && j < i + diagonal)
      write_upper(&epilogue, tile[j][i], first + left + j, first + top + i);
  }
}
