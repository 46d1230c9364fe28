// Forms Q in place, from the last column to the first, for one matrix of any size in each work-group.
#include "portable/qr/unblocked.h"

KERNEL(THREADS) orgqr_unblocked(QR_PARAMETERS) {
  SHARED Value values[THREADS];
  await_previous_kernel();
  GLOBAL Value* matrix = matrix_at(Value, a, block_index());
  for (Index j = n - 1; j >= 0; --j) {
    GLOBAL Value* column = matrix + j * ld_of(a);
    const Value factor = j < k ? matrix_at(Value, tau, block_index())[j * ld_of(tau)] : ZERO;
    const Index columns = j < k ? n - j : 0;
    for (Index c = 1; c < columns; ++c) reflect(values, column + j, factor, column + j + c * ld_of(a), m - j);
    // The reflector gives way to its own column j.
    for (Index i = thread_index(); i < m; i += THREADS) {
      const Value below = i > j && !is_zero(factor) ? multiply(negate(factor), column[i]) : ZERO;
      column[i] = i == j ? add(ONE, negate(factor)) : below;
    }
    sync_threads();
  }
}
