// Ends a matrix-vector product that was split: y = alpha (the sum of `splits` vectors) + beta y.
// A block takes `outputs` elements of y, which is a power of two.
#include "portable/vector/lanes.h"

KERNEL(THREADS)
sum_splits(SCALAR(alpha), SCALAR(beta), MATRIX(partials), MATRIX(y), Index length, Index splits,
           Index outputs, Index tiles) {
  SHARED Value sums[2 * THREADS];
  const uint entry = (uint)block_index() / (uint)tiles;
  const int lanes = THREADS / (int)outputs, pitch = (int)outputs | 1;
  const int lane = thread_index() / (int)outputs, output = thread_index() - lane * (int)outputs;
  const Index place = (block_index() - entry * tiles) * outputs + output;
  await_previous_kernel();

  GLOBAL const Value* parts = matrix_at(const Value, partials, entry) + place;
  Value sum = ZERO;
  for (Index split = lane; place < length && split < splits; split += IN_FLIGHT * lanes) {
    Value loaded[IN_FLIGHT];
    UNROLL for (int i = 0; i < IN_FLIGHT; ++i) {
      loaded[i] = split + i * lanes < splits ? parts[(split + i * lanes) * length] : ZERO;
    }
    UNROLL for (int i = 0; i < IN_FLIGHT; ++i) sum = add(sum, loaded[i]);
  }
  sums[lane * pitch + output] = sum;
  const int left = fold_lanes(sums, lanes, pitch);
  if (lane != 0 || place >= length) return;
  store_product(vector_at(Value, y, entry) + place * inc_of(y), scalar_of(alpha),
                sum_of_lanes(sums, left, pitch, output), scalar_of(beta));
}
