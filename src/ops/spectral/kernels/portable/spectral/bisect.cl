// The values alone of a tridiagonal or bidiagonal matrix, by bisection. A thread finds one, to its last bit.
// Constants: HERMITIAN and THREADS. IN_TYPE is real.
#include "portable/spectral/numbers.h"

// The next pivot of the matrix less x times the identity. As many pivots are negative as values are at most
// x.
FUNCTION Real next_pivot(Real shifted, Real beside, Real pivot) {
  pivot = shifted - beside * (beside / pivot);
  return fabs(pivot) < LEAST_NORMAL ? -LEAST_NORMAL : pivot;
}

FUNCTION int count_up_to(GLOBAL const Real* band, int order, Real x) {
  Real pivot = 1;
#if HERMITIAN
  int count = 0;
  for (int i = 0; i < order; ++i) {
    pivot = next_pivot(band[2 * i] - x, i > 0 ? band[2 * i - 1] : 0, pivot);
    count += pivot < 0;
  }
#else
  // The singular values and their negatives are the eigenvalues of the band, laid beside a diagonal of zeros.
  int count = -order;
  for (int i = 0; i < 2 * order; ++i) {
    pivot = next_pivot(-x, i > 0 ? band[i - 1] : 0, pivot);
    count += pivot < 0;
  }
#endif
  return count;
}

KERNEL(THREADS) bisect(BISECT_PARAMETERS) {
  await_previous_kernel();
  const Index index = block_index() * THREADS + thread_index(), entry = index / order;
  if (entry >= batch) return;
  const int n = (int)order, rank = (int)(index % order);
  GLOBAL const Real* elements = matrix_at(Real, band, entry);

  Real low = LEAST_ACCURATE, high = 0;
  for (int i = 0; i < 2 * n; ++i) high = fmax(high, 4 * fabs(elements[i]));
  const bool is_positive = count_up_to(elements, n, low) <= rank;
  const bool is_negative = HERMITIAN && count_up_to(elements, n, -low) > rank;
  // `low` and `high` bound the value's size.
  for (Real x = between(low, high); (is_positive || is_negative) && low < x && x < high;
       x = between(low, high)) {
    const bool is_reached = count_up_to(elements, n, is_negative ? -x : x) > rank;
    if (is_reached == is_negative) {
      low = x;
    } else {
      high = x;
    }
  }
  matrix_at(Real, found, entry)[rank] = is_negative ? -low : is_positive ? high : 0;
}
