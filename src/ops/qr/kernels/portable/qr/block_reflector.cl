// Lays out reflectors for matrix products. One whose tau is 0 becomes a column of zeros, with any diagonal.
#include "portable/qr/segments.h"

KERNEL(THREADS) block_reflector(BLOCK_REFLECTOR_PARAMETERS) {
  await_previous_kernel();
  FOR_SEGMENTS(index, m, k, batch) {
    const Segment at = segment_at(index, m, k);
    const Index j = at.column;
    const Value factor = matrix_at(Value, tau, at.entry)[j * ld_of(tau)];
    GLOBAL const Value* tail = matrix_at(Value, a, at.entry) + j * ld_of(a);
    GLOBAL Value* column = matrix_at(Value, v, at.entry) + j * ld_of(v);
    FOR_SEGMENT_ROWS(i, at, m) column[i] = i < j || is_zero(factor) ? ZERO : i == j ? ONE : tail[i];
    if (at.first_row == 0 && thread_index() == 0)
      matrix_at(Value, triangle, at.entry)[j + j * ld_of(triangle)] =
          is_zero(factor) ? ONE : reciprocal_of(factor);
  }
}
