// LU of a panel of any height for each work-group, a column at a time, in global memory.
// Constants: THREADS (a power of two) and WIDE_PIVOTS.
#include "lu_layout.h"
#include "portable/factor.h"

#define FOR_ROWS(i, from) for (Index i = (from) + thread_index(); i < rows; i += THREADS)

KERNEL(THREADS) getrf_panel(GETRF_PANEL_PARAMETERS) {
  SHARED Real sizes[THREADS];
  SHARED int places[THREADS];
  const int thread = thread_index();
  await_previous_kernel();
  GLOBAL Value* panel = matrix_at(Value, a, block_index());
  const Index ld = ld_of(a);

  int failed = 0;
  for (int j = 0; j < columns; ++j) {
    GLOBAL Value* column = panel + j * ld;
    // As in LAPACK, the first of the largest wins, and NaN only where it is on the diagonal.
    Real largest = magnitude(column[j]);
    int best = j;
    FOR_ROWS(i, j + 1) {
      const Real size = magnitude(column[i]);
      best = size > largest ? (int)i : best;
      largest = size > largest ? size : largest;
    }
    sizes[thread] = largest;
    places[thread] = best;
    for (int reach = THREADS / 2; reach > 0; reach /= 2) {
      sync_block();
      const int other = thread + reach;
      if (thread < reach && (sizes[other] > sizes[thread] ||
                             (sizes[other] == sizes[thread] && places[other] < places[thread]))) {
        sizes[thread] = sizes[other];
        places[thread] = places[other];
      }
    }
    sync_global();
    best = places[0];
    if (thread == 0) matrix_at(Pivot, pivots, block_index())[first + j] = first + best + 1;
    for (int k = thread; k < columns; k += THREADS) {
      const Value upper = panel[j + k * ld];
      panel[j + k * ld] = panel[best + k * ld];
      panel[best + k * ld] = upper;
    }
    sync_global();

    if (is_zero(column[j]) && failed == 0) failed = j + 1;
    const Divisor pivot = divisor_of(is_zero(column[j]) ? ONE : column[j]);
    FOR_ROWS(i, j + 1) column[i] = divided(column[i], pivot);
    for (int k = j + 1; k < columns; ++k) {
      GLOBAL Value* later = panel + k * ld;
      const Value upper = later[j];
      FOR_ROWS(i, j + 1) later[i] = minus_product(later[i], column[i], upper);
    }
    sync_global();
  }
  if (thread == 0) report_failure(matrix_at(int, info, block_index()), first, failed);
}
