// DOT, NRM2, ASUM and IAMAX. A block reduces one tile of a vector. Where there are several tiles it writes a
// Partial, and a second launch, with `merged` set to their count, reduces those. The order is always the
// same. Constants: REDUCTION, THREADS, ITEMS (that a thread has in flight), CHAINS (of sums in a thread).
#include "portable/vector/reductions.h"

FUNCTION Value factor_of(GLOBAL const Value* y, Index position) {
  return REDUCTION == DOT ? y[position] : ZERO;
}

KERNEL(THREADS)
vector_reduce(MATRIX(x), MATRIX(y), MATRIX(result), MATRIX(partials), Index n, Index conjugated, Index tiles,
              Index steps, Index merged) {
  SHARED Partial shared[THREADS];
  await_previous_kernel();
  const int thread = thread_index();
  const uint entry = (uint)block_index() / (uint)tiles, tile = (uint)block_index() - entry * (uint)tiles;
  GLOBAL const Value* xs = vector_at(const Value, x, entry);
  GLOBAL const Value* ys = vector_at(const Value, y, entry);
  GLOBAL Partial* parts = matrix_at(Partial, partials, 0);

  Partial chains[CHAINS];
  UNROLL for (int i = 0; i < CHAINS; ++i) chains[i] = nothing();
  const Index end = least(n, (tile + 1) * steps * (THREADS * ITEMS));
  Index first = tile * steps * (THREADS * ITEMS) + thread;
  if (inc_of(x) == 1 && inc_of(y) == 1) {
    for (; first + (ITEMS - 1) * THREADS < end; first += THREADS * ITEMS) {
      Value left[ITEMS], right[ITEMS];
      UNROLL for (int i = 0; i < ITEMS; ++i) {
        left[i] = conjugate_if(conjugated, xs[first + i * THREADS]);
        right[i] = factor_of(ys, first + i * THREADS);
      }
      UNROLL for (int i = 0; i < ITEMS; ++i) {
        chains[i % CHAINS] = take(chains[i % CHAINS], left[i], right[i], first + i * THREADS);
      }
    }
  }
  Partial own = nothing();
  for (; first < end; first += THREADS)
    own = take(own, conjugate_if(conjugated, xs[first * inc_of(x)]), factor_of(ys, first * inc_of(y)), first);
  for (Index i = thread; i < merged; i += THREADS) own = merge(own, parts[entry * merged + i]);
  UNROLL for (int i = 0; i < CHAINS; ++i) own = merge(own, chains[i]);

#if THREADS > 1
  // A tree of four branches: its few levels decide how long a short vector takes.
  shared[thread] = own;
  UNROLL for (int width = THREADS; width > 1; width = (width + 3) / 4) {
    const int heads = (width + 3) / 4;
    sync_block();
    if (thread < heads) {
      UNROLL for (int i = 1; i < 4; ++i) {
        if (thread + i * heads < width) own = merge(own, shared[thread + i * heads]);
      }
      shared[thread] = own;
    }
  }
  if (thread != 0) return;
#endif
  if (tiles == 1) {
    *matrix_at(Result, result, entry) = result_of(own);
  } else {
    parts[block_index()] = own;
  }
}
