// The end of a matrix-vector product. Each of a block's outputs has a sum in each of several lanes, at
// `sums[lane * pitch + output]` in shared memory. An odd pitch keeps the lanes in different banks.
#include "portable/vector/vectors.h"

#define FEW_LANES 8

// The sum of `count` values that are `pitch` apart. Whole groups are loaded at once, so that their latency
// overlaps.
FUNCTION Value strided_sum(LOCAL const Value* values, int count, int pitch) {
  Value sum = *values;
  _Pragma("unroll 1") for (; count > 4; count -= 4, values += 4 * pitch) {
    sum = add(sum, add(add(values[pitch], values[2 * pitch]), add(values[3 * pitch], values[4 * pitch])));
  }
  UNROLL for (int i = 1; i < 4; ++i) {
    if (i < count) sum = add(sum, values[i * pitch]);
  }
  return sum;
}

// Waits for the sums, and adds them up until few lanes are left. Returns how many.
FUNCTION int fold_lanes(LOCAL Value* sums, int lanes, int pitch) {
  sync_block();
  if (lanes <= 2 * FEW_LANES) return lanes;
  const int kept = FEW_LANES * pitch;
  for (int i = thread_index(); i < kept; i += THREADS)
    sums[i] = strided_sum(sums + i, lanes / FEW_LANES + (i < lanes % FEW_LANES * pitch), kept);
  sync_block();
  return FEW_LANES;
}

FUNCTION Value sum_of_lanes(LOCAL const Value* sums, int lanes, int pitch, int output) {
  return strided_sum(sums + output, lanes, pitch);
}
