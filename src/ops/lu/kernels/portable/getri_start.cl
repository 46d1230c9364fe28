// The start of an inverse: B becomes the identity, and `info` names the first zero on the diagonal of U.
// Constants: THREADS.
#include "lu_layout.h"
#include "portable/factor.h"

KERNEL(THREADS) getri_start(GETRI_START_PARAMETERS) {
  SHARED int first_zeros[THREADS];
  const Index groups = order > 0 ? order : 1, entry = block_index() / groups, column = block_index() % groups;
  await_previous_kernel();
  for (Index row = thread_index(); row < order; row += THREADS)
    matrix_at(Value, b, entry)[row + column * ld_of(b)] = row == column ? ONE : ZERO;

  int first_zero = 0;
  for (Index i = thread_index(); column == 0 && i < order; i += THREADS) {
    const bool is_singular = is_zero(matrix_at(const Value, a, entry)[i + i * ld_of(a)]);
    if (is_singular && first_zero == 0) first_zero = (int)i + 1;
  }
  first_zeros[thread_index()] = first_zero;
  sync_block();
  if (column != 0 || thread_index() != 0) return;
  for (int i = 1; i < THREADS; ++i) {
    if (first_zeros[i] != 0 && (first_zero == 0 || first_zeros[i] < first_zero)) first_zero = first_zeros[i];
  }
  *matrix_at(int, info, entry) = first_zero;
}
