// QR of one matrix of any size for each work-group.
#include "portable/qr/unblocked.h"

// Replaces a column by beta and the tail of its reflector, and returns tau.
FUNCTION Value make_reflector(LOCAL Value* values, GLOBAL Value* column, Index length) {
  const Value alpha = column[0];
  Real largest = with_largest_part(0, alpha);
  FOR_TAIL(i, length) largest = with_largest_part(largest, column[i]);
  const int exponent = scaling_exponent(real_part(combined(values, make_value(largest, 0), false)));
  const Real scale = two_to(exponent);
  FOR_TAIL(i, length) column[i] = times_real(column[i], scale);
  const Real square = real_part(combined(values, tail_product(column, column, length), true));
  const Reflector h = reflector_of(times_real(alpha, scale), square);
  FOR_TAIL(i, length) column[i] = multiply(column[i], h.inverse);
  if (thread_index() == 0) column[0] = make_value(h.beta * two_to(-exponent), 0);
  sync_threads();
  return h.tau;
}

KERNEL(THREADS) geqrf_unblocked(QR_PARAMETERS) {
  SHARED Value values[THREADS];
  await_previous_kernel();
  GLOBAL Value* matrix = matrix_at(Value, a, block_index());
  for (Index j = 0; j < k; ++j) {
    GLOBAL Value* v = matrix + j + j * ld_of(a);
    const Value factor = make_reflector(values, v, m - j);
    if (thread_index() == 0) matrix_at(Value, tau, block_index())[j * ld_of(tau)] = factor;
    for (Index c = 1; c < n - j; ++c) reflect(values, v, conjugate(factor), v + c * ld_of(a), m - j);
  }
}
