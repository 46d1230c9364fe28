// Puts the identity around the tails of the k reflectors.
#include "portable/qr/segments.h"

KERNEL(THREADS) orgqr_start(QR_PARAMETERS) {
  await_previous_kernel();
  FOR_SEGMENTS(index, m, n, batch) {
    const Segment at = segment_at(index, m, n);
    GLOBAL Value* column = matrix_at(Value, a, at.entry) + at.column * ld_of(a);
    const Index rows = at.column < k ? at.column : m;
    FOR_SEGMENT_ROWS(i, at, rows) column[i] = i == at.column ? ONE : ZERO;
  }
}
