// Adds the partial sums of a split K in a fixed order, and applies the epilogue.
// LANES threads share an element: each adds every LANES-th slice, and the first adds the lanes.
#include "portable/epilogue.h"

#define ELEMENTS (THREADS / LANES)
#define IN_FLIGHT 12  // loads, since the time is mostly that of waiting for them

KERNEL(THREADS)
reduce_slices(EPILOGUE_PARAMETERS, Index m, Index n, Index batch, Index slices, MATRIX(partial)) {
  await_previous_kernel();
  const int lane = thread_index() / ELEMENTS;
  const Index element = block_index() * ELEMENTS + thread_index() % ELEMENTS;
  const Index size = m * n;
  const Index entry = batch == 1 ? 0 : element / size;
  const Index position = element - entry * size;
  const bool inside = element < size * batch;

  Value sum = ZERO;
  if (inside) {
    GLOBAL const Value* first = matrix_at(const Value, partial, entry* slices) + position;
    for (Index slice = lane; slice < slices; slice += IN_FLIGHT * LANES) {
      Value parts[IN_FLIGHT];
      UNROLL for (int i = 0; i < IN_FLIGHT; ++i) parts[i] =
          slice + i * LANES < slices ? first[(slice + i * LANES) * size] : ZERO;
      UNROLL for (int i = 0; i < IN_FLIGHT; ++i) sum = add(sum, parts[i]);
    }
  }

#if LANES > 1
  SHARED Value lane_sums[THREADS];
  lane_sums[thread_index()] = sum;
  sync_block();
  if (lane > 0) return;
  for (int other = 1; other < LANES; ++other) sum = add(sum, lane_sums[other * ELEMENTS + thread_index()]);
#endif

  if (!inside) return;
  const Epilogue epilogue = epilogue_of(entry);
  store_result(&epilogue, sum, position % m, position / m);
}
