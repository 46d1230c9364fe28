// Applies reflectors of any length to a strip of columns in each work-group.
#include "portable/qr/unblocked.h"

KERNEL(THREADS) ormqr_unblocked(ORMQR_PARAMETERS) {
  SHARED Value values[THREADS];
  await_previous_kernel();
  const Index strips = (n + width - 1) / width, entry = block_index() / strips;
  const Index first = block_index() % strips * width, columns = min(width, n - first);
  GLOBAL Value* strip = matrix_at(Value, b, entry) + first * ld_of(b);
  for (Index step = 0; step < k; ++step) {
    const Index j = adjoint ? step : k - 1 - step;
    GLOBAL const Value* v = matrix_at(Value, a, entry) + j + j * ld_of(a);
    const Value stored = matrix_at(Value, tau, entry)[j * ld_of(tau)];
    const Value factor = adjoint ? conjugate(stored) : stored;
    for (Index c = 0; c < columns; ++c) reflect(values, v, factor, strip + j + c * ld_of(b), m - j);
  }
}
