// Ends HERK and HER2K: the diagonal is real, unless the call changes nothing, when BLAS leaves all of C
// alone.
#include "portable/types.h"

KERNEL(THREADS) real_diagonal(SCALAR(alpha), SCALAR(beta), MATRIX(c), Index n, Index k, Index batch) {
  await_previous_kernel();
  const Index element = block_index() * THREADS + thread_index();
  const bool unchanged = (k == 0 || is_zero(scalar_of(alpha))) && real_part(scalar_of(beta)) == 1;
  if (element >= n * batch || unchanged) return;
  matrix_at(Value, c, element / n)[element % n * (ld_of(c) + 1)].y = 0;
}
